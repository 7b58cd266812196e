/** What a plan counts, and how long that takes. */
import type { CostEstimate, Media } from '@temperkit/core';

export interface Workload {
  /** Tokens that get a gradient, as `trainedTokens` counts them in a run. */
  trainTokens: number;
  /** The others in the trained rows, such as prompts and tools' results. A shared prefix counts once. */
  contextTokens: number;
  /** Tokens sampled, for budgets and validation too. */
  sampleTokens: number;
  /** Tokens through the forward pass alone: prompts, and what teachers score. */
  scoreTokens: number;
  /** Each decodes one token of every sequence in flight. */
  passes: number;
  /** Of the optimizer. */
  updates: number;
  /** How often a model is opened, and how often its weights are saved. */
  opens: number;
  saves: number;
  /** Of images that the vision tower has yet to see. */
  tiles: number;
}

const NOTHING: Workload = {
  trainTokens: 0,
  contextTokens: 0,
  sampleTokens: 0,
  scoreTokens: 0,
  passes: 0,
  updates: 0,
  opens: 0,
  saves: 0,
  tiles: 0,
};
const FIELDS = Object.keys(NOTHING) as (keyof Workload)[];

export function total(parts: readonly Partial<Workload>[], times = 1): Workload {
  const sum = { ...NOTHING };
  for (const part of parts) for (const field of FIELDS) sum[field] += times * (part[field] ?? 0);
  return sum;
}

export function secondsFor(work: Workload, cost: CostEstimate): number {
  const { trainRate, sampleRate, scoreRate, headShare = 0, tileSeconds = 0 } = cost;
  const { pass = 0, step = 0, open = 0, save = 0 } = cost.seconds ?? {};
  return (
    (work.trainTokens + (1 - headShare) * work.contextTokens) / trainRate +
    work.sampleTokens / sampleRate +
    ((1 - headShare) * work.scoreTokens) / scoreRate +
    work.passes * pass +
    work.updates * step +
    work.opens * (open + save) +
    work.saves * save +
    work.tiles * tileSeconds
  );
}

interface Sequence {
  tokens: ArrayLike<number>;
  media?: readonly Media[];
}

/** Each image counts once. */
export function distinctTiles(rows: readonly Sequence[]): number {
  const images = new Map(
    rows.flatMap(({ media = [] }) => media.map(({ image, starts }) => [image.hash, starts.length])),
  );
  return [...images.values()].reduce((tiles, own) => tiles + own, 0);
}

/** The tokens of rows that are computed together: those of their prefix tree. */
export function distinctTokens(rows: readonly Sequence[]): number {
  type Node = Map<number | string, Node>;
  const root: Node = new Map();
  let count = 0;
  for (const { tokens, media = [] } of rows) {
    const keys: (number | string)[] = Array.from(tokens);
    for (const { image, starts } of media) for (const start of starts) keys[start] = image.hash;
    let node = root;
    for (const token of keys) {
      const next: Node = node.get(token) ?? new Map();
      if (!node.has(token)) count++;
      node.set(token, next);
      node = next;
    }
  }
  return count;
}
