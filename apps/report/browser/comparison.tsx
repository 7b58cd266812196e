import type { ComponentChildren } from 'preact';
import type { Compared, Overview, Score } from '../src/report.ts';
import { decimal, distinct, modelName } from './format.ts';
import { interval, panelOf, tokensOf } from './scores.tsx';
import { briefStatus } from './status.tsx';
import './comparison.css';

const nameOf = (row: Score): string =>
  [panelOf(row), modelName(row), row.effort, row.split, row.decoding].filter(Boolean).join(', ');

function Row({ name, cells }: { name: string; cells: ComponentChildren[] }) {
  return (
    <tr>
      <th scope="row">{name}</th>
      {cells.map((cell, index) => (
        <td key={index}>{cell}</td>
      ))}
    </tr>
  );
}

const paragraphs = (texts: readonly string[]) =>
  texts.length > 0 ? texts.map((text) => <p key={text}>{text}</p>) : '–';

export function Comparison({ own, other }: { own: Overview; other: Compared }) {
  const runs = [own, other];
  const scoreIn = ({ result }: Overview, name: string): string => {
    const row = result?.scores.find((each) => nameOf(each) === name);
    return row ? `${interval(row)}, ${decimal(tokensOf(row), 1)} tokens` : '–';
  };
  return (
    <section id="comparison">
      <h2>Compared with {other.name}</h2>
      <p>
        {other.settings.length > 0 ? 'Only the settings that differ are listed.' : 'Their recipes are the same.'} In the
        charts of the stages, {other.name} is dashed.
      </p>
      <table>
        <thead>
          <tr>
            <td />
            {runs.map(({ name }, index) => (
              <th key={index}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          <Row name="Status" cells={runs.map(briefStatus)} />
          <Row name="Result" cells={runs.map(({ result }) => paragraphs(result?.headlines ?? []))} />
          <Row name="Warnings" cells={runs.map(({ warnings }) => paragraphs(warnings.map(({ message }) => message)))} />
          {other.settings.map(({ key, own, other }) => (
            <Row key={key} name={key} cells={[own, other]} />
          ))}
          {distinct(runs.flatMap(({ result }) => result?.scores.map(nameOf) ?? [])).map((name) => (
            <Row key={name} name={name} cells={runs.map((run) => scoreIn(run, name))} />
          ))}
        </tbody>
      </table>
    </section>
  );
}
