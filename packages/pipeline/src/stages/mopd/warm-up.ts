/**
 * The SFT warm-up: a short SFT on the experts' own trajectories, each put under its effort.
 *
 * Distillation only reweights what the student already samples. A cold start that ignores the effort samples alike at
 * every effort, and would settle on one length for all.
 */

import { type ChatFormat, encodePrompt, type TrainingSpan } from '@temperkit/chat';
import { deriveSeed, type Effort, type Task } from '@temperkit/core';
import type { LoggedSpan } from '../rl/examples.ts';
import type { ExpertStage } from '../rl/stage.ts';
import { type Inputs, keyed, type RecipeStage, recipeStage } from '../shared/stage.ts';
import { bundleByPrompt, supervisedRows } from '../shared/supervised.ts';
import { total } from '../shared/workload.ts';
import type { MopdSettings } from './schema.ts';

const ID = 'mopd-sft';

export function warmUpStage(
  inputs: Inputs,
  warmUp: MopdSettings['sft'],
  experts: readonly ExpertStage[],
  from: string | null,
): RecipeStage {
  const { format, info, recipe } = inputs;
  const { steps, ...training } = warmUp;
  return recipeStage(inputs, {
    ...{ id: ID, kind: 'sft', name: 'primed-student', from, steps, stepsKey: 'mopd.sft.steps', optimizer: warmUp },
    needs: experts.map(({ id }) => id),
    settings: { 'the list of experts': experts.map(({ name }) => name), ...keyed('mopd.sft', training) },
    workload(assumed) {
      const rows = experts.map(({ domain }) => {
        const { sampled, read, promptTokens } = assumed.attemptsIn(domain);
        const prompt = domain.train ? promptTokens(domain.train, warmUp.batchSize) : 0;
        return { trainTokens: sampled, contextTokens: prompt + read };
      });
      return { ...total(rows, (steps * warmUp.batchSize) / experts.length), updates: steps };
    },
    async prepare(run) {
      const spans: TrainingSpan[] = [];
      for (const { id, domain, effort, examples } of experts) {
        const own = (await examples(run, warmUp.trajectories))
          .flatMap(({ task, spans }) =>
            spans.flatMap((span) =>
              domain.agent ? withEffort(span, effort) : [withPrompt(span, format, task, effort)],
            ),
          )
          .filter(({ tokens }) => tokens.length <= info.contextLength);
        const message = `${id} logged no correct trajectory within its budget, so ${ID} has no example of it.`;
        if (own.length === 0) run.emit({ type: 'warning', message });
        spans.push(...own);
      }
      return { rows: () => supervisedRows(bundleByPrompt(spans), warmUp.batchSize, deriveSeed(recipe.seed, ID)) };
    },
  });
}

/** The sampled ids are kept as they are. Only the prompt before them is written again. */
function withPrompt({ tokens, mask }: LoggedSpan, format: ChatFormat, task: Task, effort: Effort | null): TrainingSpan {
  const prompt = encodePrompt(format, task.messages, { effort }).tokens;
  const start = mask.indexOf(1);
  return { tokens: [...prompt, ...tokens.slice(start)], mask: [...prompt.map(() => 0), ...mask.slice(start)] };
}

/** Each of an agent's spans has a prompt of its own, and says where in it an effort goes. */
function withEffort({ tokens, mask, effortSlot: slot }: LoggedSpan, effort: Effort | null): TrainingSpan[] {
  if (!slot) return effort ? [] : [{ tokens, mask }];
  const unsampled = slot.tokens.map(() => 0);
  return [
    { tokens: tokens.toSpliced(slot.start, 0, ...slot.tokens), mask: mask.toSpliced(slot.start, 0, ...unsampled) },
  ];
}
