import { at } from '@temperkit/core';
import type { Network } from '../models/architecture.ts';
import type { Activation, Choice, LayerCache, Ops } from '../ops/ops.ts';
import { Tape } from '../tape.ts';

/** One sequence's share of a forward pass. */
export interface Feed {
  caches: readonly LayerCache[];
  /** The position of the first of `tokens`. */
  position: number;
  tokens: readonly number[];
  /** Whether the sequence is past `longAfter`. */
  long?: boolean;
  /** Absent while more of the prompt is to come. */
  choice?: Choice;
  /** Those of other sequences with the very same tokens, which draw from the same logits. */
  twinChoices?: readonly Choice[];
}

export interface Chosen {
  token: number;
  logprob: number;
  /** On the first token of a speculative round: how many were drafted. */
  drafted?: number;
}

export function choose(ops: Ops, logits: Activation, choices: readonly Choice[]): Chosen[] {
  const { ids, logprobs } = ops.sample(logits, choices);
  return choices.map((_, row) => ({ token: at(ids, row), logprob: at(logprobs, row) }));
}

/** Runs the feeds as one batch, extending their caches. `use` reads the logits after each feed's last `outputs` tokens. */
export function runFeeds<T>(
  ops: Ops,
  network: Network,
  feeds: readonly (Omit<Feed, 'choice'> & { outputs: number })[],
  use: (logits: Activation) => T,
  onLayer?: Parameters<Network['forward']>[2],
): T | undefined {
  const tokens: number[] = [];
  const positions: number[] = [];
  const outputs: number[] = [];
  const long: boolean[] = [];
  for (const feed of feeds) {
    for (const [index, token] of feed.tokens.entries()) {
      if (index >= feed.tokens.length - feed.outputs) outputs.push(tokens.length);
      tokens.push(token);
      positions.push(feed.position + index);
      long.push(feed.long === true);
    }
  }
  const batch = {
    tokens: Int32Array.from(tokens),
    positions: Int32Array.from(positions),
    isLong: (row: number) => at(long, row),
    // Some backends have no empty tensors.
    outputs: Int32Array.from(outputs.length > 0 ? outputs : [0]),
    context: { caches: feeds.map((feed) => feed.caches), counts: feeds.map((feed) => feed.tokens.length) },
  };
  return ops.step(() =>
    Tape.with(ops, 'forget', (tape) => {
      const hidden = network.forward(tape, batch, onLayer);
      return outputs.length > 0 ? use(network.logits(tape, hidden)) : undefined;
    }),
  );
}

/** Returns a token for each choice, in order: a feed's own, then its twins'. */
export function decodeStep(ops: Ops, network: Network, feeds: readonly Feed[]): Chosen[] {
  const byRow = feeds.flatMap(({ choice, twinChoices = [] }) => (choice ? [[choice, ...twinChoices]] : []));
  const choices = byRow.flat();
  const chooseAll = (logits: Activation): Chosen[] => {
    if (choices.length === byRow.length) return choose(ops, logits, choices);
    const rows = Int32Array.from(byRow.flatMap((own, row) => own.map(() => row)));
    return Tape.with(ops, 'forget', (tape) => choose(ops, tape.record(ops.gatherRows(logits, rows)), choices));
  };
  const counted = feeds.map((feed) => ({ ...feed, outputs: feed.choice ? 1 : 0 }));
  return runFeeds(ops, network, counted, chooseAll) ?? [];
}
