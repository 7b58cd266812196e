/**
 * The SFT warm-up: a short SFT on the teachers' own trajectories, each put under its effort.
 *
 * Distillation only reweights what the student already samples. A cold start that ignores the effort samples alike at
 * every effort, and would settle on one length for all.
 */

import { type ChatFormat, encodePrompt, type TrainingSpan } from '@temperkit/chat';
import { deriveSeed, type Effort, mediaOf, shiftMedia, type Task } from '@temperkit/core';
import type { RecipeDomain } from '../../domains/domain.ts';
import type { LoggedSpan } from '../rl/examples.ts';
import type { ExpertStage } from '../rl/stage.ts';
import { greedyAttempts } from '../shared/greedy-attempts.ts';
import { type Inputs, keyed, type RecipeStage, recipeStage } from '../shared/stage.ts';
import { bundleByPrompt, supervisedRows } from '../shared/supervised.ts';
import { total } from '../shared/workload.ts';
import type { MopdSettings } from './schema.ts';
import { teacherSettings } from './teacher.ts';

const ID = 'mopd-sft';

export function warmUpStage(
  inputs: Inputs,
  { sft: warmUp, from: start }: MopdSettings,
  experts: readonly ExpertStage[],
  from: string | null,
): RecipeStage {
  const { format, info, recipe, teachers } = inputs;
  const { steps, ...training } = warmUp;
  const { trajectories } = warmUp;
  const limitOf = ({ name }: RecipeDomain): number =>
    typeof trajectories === 'number' ? trajectories : (trajectories[name] ?? 0);
  const sources = teachers.flatMap(({ base, quantize, domain: name, efforts }) => {
    const domain = inputs.domains.find((each) => each.name === name);
    const set = domain?.train;
    return set ? [null, ...efforts].map((effort) => ({ base, quantize, domain, set, effort })) : [];
  });
  return recipeStage(inputs, {
    ...{ id: ID, kind: 'sft', name: 'primed-student', from, steps, stepsKey: 'mopd.sft.steps', optimizer: warmUp },
    needs: experts.map(({ id }) => id),
    settings: {
      'the list of experts': experts.map(({ name }) => name),
      'mopd.from': start === 'expert' ? start : undefined,
      ...teacherSettings(teachers),
      ...keyed('mopd.sft', training),
    },
    workload(assumed) {
      const rows = [...experts, ...sources].map(({ domain }) => {
        const { sampled, read, promptTokens } = assumed.attemptsIn(domain);
        const prompt = domain.train ? promptTokens(domain.train, warmUp.batchSize) : 0;
        return { trainTokens: sampled, contextTokens: prompt + read };
      });
      const sampling = sources.map(({ domain, set }) =>
        assumed.attemptsIn(domain).sampling(set, { tasks: Math.min(limitOf(domain), set.tasks.length), samples: 1 }),
      );
      return total([
        total(rows, (steps * warmUp.batchSize) / rows.length),
        ...sampling,
        { updates: steps, opens: sources.length },
      ]);
    },
    async prepare(run) {
      const spans: TrainingSpan[] = [];
      for (const { id, domain, effort, examples } of experts) {
        const own = (await examples(run, limitOf(domain)))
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
      for (const source of sources) {
        const good = (await greedyAttempts(inputs, run, source, limitOf(source.domain))).filter(({ isGood }) => isGood);
        const label = [source.domain.name, source.effort].filter(Boolean).join(' ');
        const message = `The teacher solved no task of ${label}, so the warm-up has no example of it.`;
        if (good.length === 0) run.emit({ type: 'warning', message });
        spans.push(...good.flatMap((attempt) => attempt.spans));
      }
      return { rows: () => supervisedRows(bundleByPrompt(spans), warmUp.batchSize, deriveSeed(recipe.seed, ID)) };
    },
  });
}

/** The sampled ids are kept as they are. Only the prompt before them is written again. */
function withPrompt({ tokens, mask }: LoggedSpan, format: ChatFormat, task: Task, effort: Effort | null): TrainingSpan {
  const { tokens: prompt, media } = encodePrompt(format, task.messages, { effort });
  const start = mask.indexOf(1);
  return {
    tokens: [...prompt, ...tokens.slice(start)],
    ...mediaOf({ media }),
    mask: [...prompt.map(() => 0), ...mask.slice(start)],
  };
}

/** Each of an agent's spans has a prompt of its own, and says where in it an effort goes. */
function withEffort({ tokens, media, mask, effortSlot: slot }: LoggedSpan, effort: Effort | null): TrainingSpan[] {
  if (!slot) return effort ? [] : [{ tokens, ...mediaOf({ media }), mask }];
  const unsampled = slot.tokens.map(() => 0);
  return [
    {
      tokens: tokens.toSpliced(slot.start, 0, ...slot.tokens),
      ...mediaOf({ media: shiftMedia(media, slot.start, slot.tokens.length) }),
      mask: mask.toSpliced(slot.start, 0, ...unsampled),
    },
  ];
}
