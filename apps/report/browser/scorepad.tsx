import type { Scorepad } from '../src/report.ts';
import { decimal } from './format.ts';
import { NumberCells } from './number-cells.tsx';

export function ScorepadView({ scorepad: { rubric, candidates } }: { scorepad: Scorepad }) {
  return (
    <div class="scorepad">
      <h4>{rubric.length > 0 ? "The judge's rubric and scorepad" : "The judge's verdict"}</h4>
      <ol>
        {rubric.map(({ text, weight }, index) => (
          <li key={index}>
            {text} <small>weight {weight}</small>
          </li>
        ))}
      </ol>
      <div class="scroll">
        <table>
          <thead>
            <tr>
              <th>Candidate</th>
              {[...rubric.map((_, index) => index + 1), 'Total', 'Win rate'].map((name) => (
                <th key={name} class="number">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {candidates.map(({ text, tooLong, scores, total, winRate }, index) => (
              <tr key={index}>
                <td>
                  <pre>{text}</pre>
                  {tooLong && <small>Too long, so it lost unread.</small>}
                </td>
                <NumberCells
                  cells={[...rubric.map((_, i) => decimal(scores[i], 1)), decimal(total, 1), decimal(winRate)]}
                />
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
