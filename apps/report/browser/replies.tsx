import { useState } from 'preact/hooks';
import type { Reply, ReplyTable, Report } from '../src/report.ts';
import { Choice } from './choice.tsx';
import { Conversation } from './conversation.tsx';
import { decimal, modelName } from './format.ts';
import { Pip } from './group.tsx';
import './replies.css';

const PAGE = 3;

type Task = ReplyTable['tasks'][number];

/** The last column is the final model's, and the first that of the model that it started from. */
const VIEWS = {
  all: () => true,
  'still wrong': ({ replies }: Task) => replies.at(-1)?.isCorrect === false,
  gained: ({ replies }: Task) => replies[0]?.isCorrect === false && replies.at(-1)?.isCorrect === true,
  lost: ({ replies }: Task) => replies.some((reply) => reply?.isCorrect) && replies.at(-1)?.isCorrect === false,
};
type View = keyof typeof VIEWS;

function Facts({ reply: { reward, sampledTokens, stopReason } }: { reply: Reply }) {
  return (
    <small>
      {reward !== null && (
        <>
          <Pip reward={reward} /> reward {decimal(reward)} ·{' '}
        </>
      )}
      {sampledTokens} tokens{stopReason !== 'stop' && ', cut off'}
    </small>
  );
}

export function Replies({ replies: tables, thumbnails }: Pick<Report, 'replies' | 'thumbnails'>) {
  const [{ source, view, count }, show] = useState({ source: tables[0]?.source, view: 'all' as View, count: PAGE });
  const table = tables.find((each) => each.source === source);
  if (!table) return null;
  const { split, decoding, columns, tasks: all } = table;
  const isGraded = all.some(({ replies }) => replies.some((reply) => reply?.isCorrect !== undefined));
  const tasks = all.filter(VIEWS[view]);
  const rows = split === 'train' ? 'rows that it was trained on' : `${split} ${isGraded ? 'tasks' : 'rows'}`;
  return (
    <section id="replies">
      <h2>Replies</h2>
      <p>
        What each model answered to {all.length} {rows},{' '}
        {decoding === 'greedy' ? 'decoded greedily' : 'in its first sample'}.
        {view !== 'all' && ` ${tasks.length} of them are ${view}.`}
      </p>
      <div class="controls">
        <Choice
          label="Domain"
          options={tables.map((each) => each.source)}
          value={source}
          onChange={(source) => show({ source, view, count: PAGE })}
        />
        <Choice
          label="Tasks"
          options={isGraded ? (Object.keys(VIEWS) as View[]) : []}
          value={view}
          onChange={(view) => show({ source, view, count: PAGE })}
        />
      </div>
      {tasks.slice(0, count).map((task) => (
        <article key={all.indexOf(task)} class="task">
          <Conversation
            turns={[...task.prompt, ...(task.answer ? [{ role: 'expected', content: task.answer }] : [])]}
            thumbnails={thumbnails}
          />
          <div class="columns">
            {columns.map((column, index) => {
              const reply = task.replies[index];
              return (
                <div key={index} data-model={column.model}>
                  <h4>
                    {modelName(column)}
                    {column.effort && `, ${column.effort} effort`}
                  </h4>
                  {reply ? <Facts reply={reply} /> : <small>not graded</small>}
                  {reply && <Conversation turns={reply.turns} thumbnails={thumbnails} />}
                </div>
              );
            })}
          </div>
        </article>
      ))}
      {tasks.length > count && (
        <button type="button" onClick={() => show({ source, view, count: count + 4 * PAGE })}>
          Show more
        </button>
      )}
    </section>
  );
}
