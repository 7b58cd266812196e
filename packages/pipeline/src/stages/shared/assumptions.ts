/** What a plan takes a domain's attempts to be: like the cold start's, where a run has stored some, or else like SFT's rows. */

import { join } from 'node:path';
import { type ChatFormat, encodePrompt } from '@temperkit/chat';
import { draw, mean, sum } from '@temperkit/core';
import { namesIn } from '@temperkit/core/node';
import { ATTEMPTS_IN_FLIGHT, type Outcomes, readOutcomes } from '@temperkit/rollouts';
import type { SftSpan } from '../../data/spans.ts';
import { assumedTurns } from '../../domains/agent.ts';
import type { RecipeDomain, TaskSet } from '../../domains/domain.ts';
import type { CommonSettings } from '../../settings/common.ts';
import { distinctTiles, distinctTokens, type Workload } from './workload.ts';

/** For a model whose replies nothing describes. */
const USUAL_REPLY_TOKENS = 200;
/** A batch decodes until its longest attempt ends. */
const LONGEST_TO_MEAN = 1.7;
const ROWS_SAMPLED = 512;

export interface AttemptSize {
  turns: number;
  sampled: number;
  /** After the prompt: tools' results and framing. */
  read: number;
}

export interface Attempts extends AttemptSize {
  /** The tokens computed for each prompt, where this many tasks share what they can. */
  promptTokens(set: TaskSet, together: number): number;
  /** The share of groups whose rewards differ, so that they are trained on. */
  signalShare(groupSize: number): number;
  /** Sampling so many tasks, `atOnce` of them at a time, or as many as a measurement takes. */
  sampling(set: TaskSet, count: { tasks: number; samples: number; atOnce?: number }): Partial<Workload>;
}

export interface Assumptions {
  /** The mean length of one turn. */
  replyTokens: number;
  /** `turnLimit` replaces `rollouts.maxTokens`. */
  attemptsIn(domain: RecipeDomain, model?: 'base', turnLimit?: number): Attempts;
}

interface Known {
  recipe: CommonSettings;
  format: ChatFormat;
  domains: readonly RecipeDomain[];
}

function sizeOf(mask: ArrayLike<number>): AttemptSize {
  const trained = Array.from(mask);
  const sampled = sum(trained);
  const turns = trained.filter((own, i) => own && !trained[i - 1]).length;
  return { turns, sampled, read: trained.length - trained.indexOf(1) - sampled };
}

const meanSize = (sizes: readonly AttemptSize[]): AttemptSize => ({
  turns: mean(sizes.map(({ turns }) => turns)),
  sampled: mean(sizes.map(({ sampled }) => sampled)),
  read: mean(sizes.map(({ read }) => read)),
});

/** The chance that a group's rewards differ, where tasks' pass rates follow the beta distribution that fits `stored`. */
function signalShareOf(stored: readonly Outcomes[], { isCorrect }: RecipeDomain, groupSize: number): number {
  const groups = stored
    .filter(({ length }) => length > 1)
    .map((group) => group.map(({ reward }) => +isCorrect(reward)));
  const rate = mean(groups.map(mean));
  const differ = mean(groups.map((group) => (mean(group) * (1 - mean(group)) * group.length) / (group.length - 1)));
  const spread = Math.min(differ / (rate * (1 - rate)), 0.99);
  // With nothing to go by, Jeffreys' prior: most tasks are nearly always passed, or nearly never.
  const [p, weight] = spread > 0 ? [rate, spread / (1 - spread)] : [0.5, 1];
  const allOf = (chance: number): number =>
    Array.from({ length: groupSize }, (_, i) => (chance * weight + i) / (weight + i)).reduce((a, b) => a * b);
  return 1 - allOf(p) - allOf(1 - p);
}

async function storedOutcomes(directory: string, domain: string): Promise<Outcomes[]> {
  const outcomes: Outcomes[] = [];
  for (const store of ['budgets', 'evals'].map((name) => join(directory, name))) {
    for (const name of await namesIn(store)) {
      if (!name.startsWith(`cold-start.${domain}.`) || name.includes('.greedy.')) continue;
      for (const own of (await readOutcomes(join(store, name))).values()) outcomes.push(own);
    }
  }
  return outcomes;
}

function promptTokensOf(
  { format, recipe }: Known,
  { agent, environment }: RecipeDomain,
  set: TaskSet,
  together: number,
) {
  const prompts = draw(set.tasks, together, recipe.seed).map((task) =>
    encodePrompt(format, task.messages, { tools: environment?.declaredTools?.(task) }),
  );
  const fromHarness = Math.max(0, set.promptTokens - set.report.tokens / set.report.rows);
  const harnesses = Math.min(agent?.pool?.training.length ?? 1, prompts.length);
  return (distinctTokens(prompts) + harnesses * fromHarness) / prompts.length;
}

/** `directory` is the run's folder, if it has a finished cold start. */
export async function assume(
  inputs: Known,
  sft: readonly SftSpan[],
  directory: string | undefined,
): Promise<Assumptions> {
  const { recipe, domains } = inputs;
  const { maxTokens } = recipe.rollouts;
  const rows = draw(sft, ROWS_SAMPLED, recipe.seed).map(({ mask }) => sizeOf(mask));
  const usual = Math.min(maxTokens, USUAL_REPLY_TOKENS);
  const { sampled, turns } = meanSize(rows);
  const replyTokens = rows.length > 0 ? Math.min(maxTokens, Math.ceil(sampled / turns)) : usual;
  const stored = new Map<RecipeDomain, Outcomes[]>();
  for (const domain of domains) stored.set(domain, directory ? await storedOutcomes(directory, domain.name) : []);

  function sizeIn(domain: RecipeDomain): AttemptSize {
    const turns = assumedTurns(domain.agent);
    const alike = rows.filter((row) => row.turns > 1 === turns > 1);
    const size = alike.length > 0 ? meanSize(alike) : { turns, sampled: turns * replyTokens, read: 0 };
    const counts = stored.get(domain)?.flatMap((group) => group.flatMap(({ sampled }) => sampled ?? [])) ?? [];
    const sampled = counts.length > 0 ? mean(counts) : Math.min(size.sampled, size.turns * maxTokens);
    return { ...size, sampled };
  }

  return {
    replyTokens,
    attemptsIn(domain, model, turnLimit = maxTokens) {
      // A model that has yet to learn the tools answers at once.
      const whole = model === 'base' ? { turns: 1, sampled: usual, read: 0 } : sizeIn(domain);
      const size = { ...whole, sampled: Math.min(whole.sampled, whole.turns * turnLimit) };
      const promptTokens = (set: TaskSet, together: number) => promptTokensOf(inputs, domain, set, together);
      return {
        ...size,
        promptTokens,
        signalShare: (groupSize) => signalShareOf(stored.get(domain) ?? [], domain, groupSize),
        sampling: (set, { tasks, samples, atOnce = Math.ceil(ATTEMPTS_IN_FLIGHT / samples) }) => ({
          tiles:
            Math.min(tasks, set.tasks.length) *
            distinctTiles(set.tasks.slice(0, 1).map(({ messages }) => encodePrompt(inputs.format, messages))),
          sampleTokens: tasks * samples * size.sampled,
          scoreTokens: tasks && tasks * (promptTokens(set, Math.min(tasks, atOnce)) + samples * size.read),
          passes: Math.ceil(tasks / atOnce) * Math.min(LONGEST_TO_MEAN * size.sampled, size.turns * turnLimit),
        }),
      };
    },
  };
}
