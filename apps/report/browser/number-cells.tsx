export function NumberCells({ cells }: { cells: readonly (string | number)[] }) {
  return cells.map((cell, i) => (
    <td key={i} class="number">
      {cell}
    </td>
  ));
}
