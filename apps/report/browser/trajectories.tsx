import { useState } from 'preact/hooks';
import type { Attempt, Group, Report } from '../src/report.ts';
import { Conversation, TokenRewards } from './conversation.tsx';
import { decimal, distinct, signed } from './format.ts';
import { ScorepadView } from './scorepad.tsx';

/** A limit is a product of floats. */
const ROUNDING = 1e-9;

const keyOf = ({ stage, step, task }: Group): string => JSON.stringify([stage, step, task]);
const promptOf = ({ attempts, task }: Group): string =>
  attempts[0]?.turns.find(({ role }) => role === 'user')?.content ?? task;

function Pip({ reward }: Pick<Attempt, 'reward'>) {
  const share = Math.round(100 * Math.min(1, Math.max(0, reward ?? 0)));
  const background = reward === null ? 'none' : `color-mix(in srgb, var(--better) ${share}%, var(--worse))`;
  return <i class="pip" style={{ background }} />;
}

function factsOf({ reward, advantage, used, sampled, stopReason }: Attempt, { limit }: Group): string {
  return [
    reward === null ? 'Not graded' : `Reward ${decimal(reward)}`,
    `${sampled} tokens`,
    limit !== undefined && `${used} budgeted of ${Math.floor(limit + ROUNDING)} allowed`,
    limit !== undefined && used > limit + ROUNDING && 'over budget, so trained as −1',
    typeof advantage === 'number' && `advantage ${signed(advantage)}`,
    stopReason !== 'stop' && `cut off: ${stopReason}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

function GroupView({ group, thumbnails }: { group: Group } & Pick<Report, 'thumbnails'>) {
  const [chosen, choose] = useState(0);
  const { step, domain, effort, task, harness, attempts, size, scorepad } = group;
  const attempt = attempts[chosen];
  return (
    <article class="group">
      <p>
        {[`Step ${step}`, domain, effort && `${effort} effort`, `task ${task}`, harness].filter(Boolean).join(' · ')}
      </p>
      <fieldset class="choice" aria-label="Attempt">
        {attempts.map(({ reward }, index) => (
          <button key={index} type="button" aria-pressed={index === chosen} onClick={() => choose(index)}>
            <Pip reward={reward} /> {index + 1}
          </button>
        ))}
      </fieldset>
      {size > attempts.length && <small> of {size}</small>}
      <p class="facts">{attempt ? factsOf(attempt, group) : 'Every attempt met an outage.'}</p>
      {attempt && <Conversation turns={attempt.turns} thumbnails={thumbnails} />}
      {attempt?.pieces && <TokenRewards spans={attempt.pieces} />}
      {scorepad && <ScorepadView scorepad={scorepad} />}
    </article>
  );
}

export function Trajectories({ groups, thumbnails }: Pick<Report, 'groups' | 'thumbnails'>) {
  const stages = distinct(groups.map(({ stage }) => stage));
  const [stage, setStage] = useState(stages[0]);
  // The group itself is held, since a live report draws others as the log grows.
  const [held, hold] = useState<Group>();
  const listed = groups.filter((group) => group.stage === (stages.includes(stage ?? '') ? stage : stages[0]));
  const shown = held ?? listed[0];
  return (
    <section id="trajectories">
      <h2>Trajectories</h2>
      <div class="controls">
        <p>A few groups from each stage, from its first step to its last. A dot is an attempt's reward.</p>
        <select
          aria-label="Stage"
          value={stage}
          onChange={({ currentTarget }) => {
            setStage(currentTarget.value);
            hold(undefined);
          }}
        >
          {stages.map((id) => (
            <option key={id}>{id}</option>
          ))}
        </select>
      </div>
      <div class="browser">
        <nav aria-label="Groups">
          {listed.map((group, index) => (
            <button
              key={index}
              type="button"
              aria-pressed={shown && keyOf(group) === keyOf(shown)}
              onClick={() => hold(group)}
            >
              <small>step {group.step}</small>
              <span>
                {group.attempts.map(({ reward }, i) => (
                  <Pip key={i} reward={reward} />
                ))}
              </span>
              <span class="prompt">{promptOf(group)}</span>
            </button>
          ))}
        </nav>
        {shown && <GroupView key={keyOf(shown)} group={shown} thumbnails={thumbnails} />}
      </div>
    </section>
  );
}
