import type { Attempt, Group } from '../src/report.ts';
import { Conversation, TokenRewards } from './conversation.tsx';
import { idOf, OUTCOMES } from './filter.ts';
import { decimal, signed } from './format.ts';
import { ScorepadView } from './scorepad.tsx';
import type { Found } from './search.ts';

export function Pip({ reward }: Pick<Attempt, 'reward'>) {
  const share = Math.round(100 * Math.min(1, Math.max(0, reward ?? 0)));
  const background = reward === null ? 'none' : `color-mix(in srgb, var(--better) ${share}%, var(--worse))`;
  return <i class="pip" style={{ background }} />;
}

export const outcomesOf = ({ outcomes }: Attempt): string => outcomes.map((outcome) => OUTCOMES[outcome]).join(', ');

function factsOf(attempt: Attempt, { limit }: Group): string {
  const { outcomes, reward, budgetedReward, advantage, used, sampled, stopReason } = attempt;
  const isSpared = outcomes.includes('over-budget') && budgetedReward === reward;
  return [
    outcomesOf(attempt),
    reward !== null && `reward ${decimal(reward)}`,
    typeof budgetedReward === 'number' && budgetedReward !== reward && `trained as ${signed(budgetedReward)}`,
    typeof advantage === 'number' && `advantage ${signed(advantage)}`,
    `${sampled} tokens`,
    limit !== undefined &&
      `${used} budgeted of ${limit} allowed${isSpared ? ', but the budget was loosened for this group' : ''}`,
    stopReason !== 'stop' && `ended by: ${stopReason}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

/** One attempt, with a button for each other attempt at the same task. */
export function GroupView({ shown, onOpen }: { shown: Found; onOpen(id: string): void }) {
  const { group, index: chosen, thumbnails } = shown;
  const { step, domain, effort, task, harness, attempts, scorepad } = group;
  const attempt = attempts[chosen];
  return (
    <article class="group">
      <p>
        {[`Step ${step}`, domain, effort && `${effort} effort`, `task ${task}`, harness].filter(Boolean).join(' · ')}
      </p>
      <fieldset class="choice" aria-label="Attempt">
        {attempts.map(({ reward }, index) => (
          <button key={index} type="button" aria-pressed={index === chosen} onClick={() => onOpen(idOf(group, index))}>
            <Pip reward={reward} /> {index + 1}
          </button>
        ))}
      </fieldset>
      {attempt && <p class="facts">{factsOf(attempt, group)}</p>}
      {attempt && <Conversation turns={attempt.turns} thumbnails={thumbnails} />}
      {attempt?.pieces && <TokenRewards spans={attempt.pieces} />}
      {scorepad && <ScorepadView scorepad={scorepad} />}
    </article>
  );
}
