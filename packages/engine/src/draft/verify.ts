/** The target's one pass over a batch and its drafts, and what each sequence emits. */
import { at, uniformAt } from '@temperkit/core';
import { verifyRound } from '@temperkit/spec-decode';
import type { Activation, Choice, Ops } from '../ops/ops.ts';
import { type Chosen, choose, runFeeds } from '../sampling/decode-step.ts';
import type { Draft } from './drafter.ts';
import { type Target, withFeatures } from './target.ts';

/** The choices that plain decoding would make after the feed, and after each drafted token. */
function choicesOf({ feed: { choice, request, history }, tokens }: Draft): Choice[] {
  if (!choice) return [];
  return [choice, ...tokens.map((_, i) => ({ ...choice, draw: uniformAt(request.seed, history.length + i + 1) }))];
}

/** The accept rule in full. Its tokens are scored on the device, to be the trainer's log-probabilities bit for bit. */
function resample(ops: Ops, logits: Activation, first: number, { feed, tokens, sampled }: Draft): Chosen[] {
  const { seed, temperature = 1, topP } = feed.request;
  const rowsOf = (count: number) =>
    ops.gatherRows(
      logits,
      Int32Array.from({ length: count }, (_, i) => first + i),
    );
  const own = rowsOf(tokens.length + 1).output;
  try {
    const [values, width] = [own.dataSync<'float32'>(), own.shape[1]];
    const round = verifyRound({
      proposal: { tokens, rows: sampled?.rows },
      logits: Array.from({ length: own.shape[0] }, (_, row) => values.subarray(row * width, (row + 1) * width)),
      ...{ seed, position: feed.history.length, temperature, topP },
    });
    const ids = Int32Array.from({ length: own.shape[0] }, (_, row) => round.tokens[row] ?? 0);
    const logprobs = ops.logprobs(own, ids, new Float32Array(ids.length).fill(temperature)).values;
    return round.tokens.map((token, row) => ({ token, logprob: at(logprobs, row) }));
  } finally {
    own.dispose();
  }
}

function settle(ops: Ops, logits: Activation, drafts: readonly Draft[]): Chosen[][] {
  const choices = drafts.map(choicesOf);
  const chosen = choose(ops, logits, choices.flat());
  let end = 0;
  return drafts.map((draft, index) => {
    const first = end;
    end += at(choices, index).length;
    if (draft.sampled) return resample(ops, logits, first, draft);
    // The target draws as it always does, and the rows count for as long as the draft had guessed its draws.
    const own = chosen.slice(first, end);
    return own.slice(0, own.findIndex(({ token }, i) => token !== draft.tokens[i]) + 1);
  });
}

/** Returns what each feed emits (nothing inside a prompt), and rolls the caches back to all of it but the last. */
export function verify({ ops, network }: Target, layers: readonly number[], drafts: readonly Draft[]): Chosen[][] {
  const feeds = drafts.map(({ feed, tokens }) => ({
    ...feed,
    tokens: [...feed.tokens, ...tokens],
    outputs: feed.choice ? tokens.length + 1 : 0,
  }));
  const { result, features } = withFeatures(layers, (onLayer) =>
    runFeeds(ops, network, feeds, (logits) => settle(ops, logits, drafts), onLayer),
  );
  const emitted = result ?? drafts.map(() => []);
  const width = features.length / feeds.reduce((rows, { tokens }) => rows + tokens.length, 0);
  let first = 0;
  for (const [index, { feed, cache, tokens }] of drafts.entries()) {
    const accepted = Math.max(0, at(emitted, index).length - 1);
    const kept = feed.tokens.length + accepted;
    for (let row = first; row < first + kept; row++)
      cache.features.push(features.slice(row * width, (row + 1) * width));
    if (accepted < tokens.length) for (const layer of feed.caches) layer.truncate(feed.position + kept);
    first += feed.tokens.length + tokens.length;
  }
  return emitted;
}
