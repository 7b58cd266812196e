/** Compares the output that a page shows with a real one, whose figures and times differ from machine to machine. */
const shapeOf = (line: string): string =>
  line
    .replace(/-?\d+([.,]\d+)*(e[+-]?\d+)?/g, '0')
    .replace(/0 (h 0 min|min 0 s|s)\b/g, '0 s')
    .replace(/\s+/g, ' ')
    .trim();

/** `…` stands for any text. */
function patternOf(line: string): RegExp {
  const parts = shapeOf(line).split('…');
  return new RegExp(`^${parts.map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('.*')}$`);
}

/** The first line of `shown` that `printed` lacks, in that order. Lines may be left out. */
export function missingLine(shown: string, printed: string): string | undefined {
  const left = printed.split('\n').map(shapeOf);
  return shown.split('\n').find((line) => {
    if (['', '…'].includes(line.trim())) return false;
    const pattern = patternOf(line);
    const place = left.findIndex((other) => pattern.test(other));
    left.splice(0, place + 1);
    return place < 0;
  });
}
