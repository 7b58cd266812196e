/**
 * Packs sequences into micro-batches in which every shared prefix occurs once.
 *
 * Sorted, each sequence shares its longest prefix with the one before it, so it adds only its tail to the prefix tree.
 * A group's prompt, or a system message, is then computed once, forwards and backwards. Nothing is padded.
 */
import { at, commonPrefixLength, type Media } from '@temperkit/core';
import type { Batch } from '../models/architecture.ts';

/** Tokens, and which of them to give the log-probability of. */
export interface Scored {
  tokens: ArrayLike<number>;
  media?: readonly Media[];
  positions: ArrayLike<number>;
  temperature: number;
  /** Whether the log-probabilities must be those that the sampler gave. */
  sampled?: boolean;
}

export interface MicroBatch extends Batch {
  context: Extract<Batch['context'], { parents: unknown }>;
  /** One for each output. */
  targets: Int32Array;
  temperatures: Float32Array;
  /** The outputs are those of these sequences, in this order, each with all of its positions. */
  members: number[];
  /** For each token, how many of them share it. */
  uses: Int32Array;
}

/** In tokens. A batch exceeds `usual` only to share a long prefix, and `most` only if one sequence alone does. */
export interface BatchSizes {
  usual: number;
  most: number;
}

interface Member {
  index: number;
  /** The tokens before the last that is scored. */
  fed: number[];
  /** How many of them the previous member also starts with. */
  shared: number;
}

function compare({ fed: a }: Member, { fed: b }: Member): number {
  const shared = commonPrefixLength(a, b);
  return (a[shared] ?? -1) - (b[shared] ?? -1);
}

/** How many members the next batch takes. It cuts where least is shared, as long as the batch stays half full. */
function nextCut(members: readonly Member[], start: number, mostTokens: number): number {
  let tokens = at(members, start).fed.length;
  let cut = start + 1;
  let cost = Number.POSITIVE_INFINITY;
  for (let end = start + 1; end < members.length; end++) {
    const { fed, shared } = at(members, end);
    if (shared <= cost) cut = end;
    if (tokens >= mostTokens / 2) cost = Math.min(cost, shared);
    tokens += fed.length - shared;
    if (tokens > mostTokens) return cut;
  }
  return members.length;
}

/**
 * Where the members that share a long prefix with the one at `start` end, if together they are more than `usual`.
 * Repeating such a prefix in several batches would cost more than recomputing one large batch does.
 */
function longFamilyEnd(members: readonly Member[], start: number, { usual, most }: BatchSizes): number | undefined {
  let tokens = at(members, start).fed.length;
  let end = start + 1;
  for (; end < members.length; end++) {
    const { fed, shared } = at(members, end);
    if (shared < usual / 3 || tokens + fed.length - shared > most) break;
    tokens += fed.length - shared;
  }
  return tokens > usual ? end : undefined;
}

function assemble(sequences: readonly Scored[], members: readonly Member[]): MicroBatch {
  const columns = { tokens: [], positions: [], parents: [], outputs: [], targets: [], temperatures: [] };
  const { tokens, positions, parents, outputs, targets, temperatures }: Record<keyof typeof columns, number[]> =
    columns;
  const uses: number[] = [];
  // The row of each token of the current member.
  const path: number[] = [];
  for (const { index, fed, shared } of members) {
    path.length = Math.min(path.length, shared);
    for (let position = path.length; position < fed.length; position++) {
      parents.push(path.at(-1) ?? -1);
      path.push(tokens.length);
      tokens.push(at(fed, position));
      positions.push(position);
    }
    for (const row of path) uses[row] = (uses[row] ?? 0) + 1;
    const sequence = at(sequences, index);
    for (const position of Array.from(sequence.positions)) {
      outputs.push(at(path, position - 1));
      targets.push(at(sequence.tokens, position));
      temperatures.push(sequence.temperature);
    }
  }
  return {
    tokens: Int32Array.from(tokens),
    positions: Int32Array.from(positions),
    context: { parents: Int32Array.from(parents) },
    outputs: Int32Array.from(outputs),
    targets: Int32Array.from(targets),
    temperatures: Float32Array.from(temperatures),
    members: members.map((member) => member.index),
    uses: Int32Array.from(uses),
  };
}

function sortedMembers(sequences: readonly Scored[]): Member[] {
  const members = sequences
    .map(({ tokens, positions }, index): Member => {
      const length = Array.from(positions).reduce((last, position) => Math.max(last, position), 0);
      return { index, fed: Array.from(tokens).slice(0, length), shared: 0 };
    })
    .filter(({ fed }) => fed.length > 0)
    .sort(compare);
  for (let i = 1; i < members.length; i++) {
    at(members, i).shared = commonPrefixLength(at(members, i - 1).fed, at(members, i).fed);
  }
  return members;
}

/** Sequences with no positions are left out. */
export function* microBatches(sequences: readonly Scored[], sizes: BatchSizes): Generator<MicroBatch> {
  const members = sortedMembers(sequences);
  for (let start = 0, end = 0; start < members.length; start = end) {
    end = longFamilyEnd(members, start, sizes) ?? nextCut(members, start, sizes.usual);
    yield assemble(sequences, members.slice(start, end));
  }
}

/** Sequences that open with the same tokens, of which none is scored. */
export interface Family {
  prefix: number[];
  indices: number[];
}

/** A shorter prefix costs little to repeat. */
const LEAST_PREFIX = 48;

/** The families that would take several batches of `usual` tokens, and whose prefix fits in one. */
export function largeFamilies(sequences: readonly Scored[], usual: number): Family[] {
  const families: (Family & { tokens: number })[] = [];
  for (const { index, fed, shared } of sortedMembers(sequences)) {
    const unscored = Array.from(at(sequences, index).positions).reduce((a, b) => Math.min(a, b)) - 1;
    const family = families.at(-1);
    const length = Math.min(shared, unscored, family?.prefix.length ?? 0);
    if (family && length >= LEAST_PREFIX) {
      family.prefix.length = length;
      family.indices.push(index);
      family.tokens += fed.length - shared;
    } else families.push({ prefix: fed.slice(0, unscored), indices: [index], tokens: fed.length });
  }
  return families.filter(
    ({ prefix, indices, tokens }) => indices.length > 1 && tokens > usual && prefix.length <= usual,
  );
}

/** A batch's distinct outputs, and for each of its outputs, which of them it is. Attempts that agree go through the head once. */
export function distinctOutputs(batch: MicroBatch): { distinct: MicroBatch; slots: Int32Array } {
  const seen = new Map<string, number>();
  const firsts: number[] = [];
  const slots = batch.outputs.map((row, output) => {
    const key = `${row} ${batch.targets[output]} ${batch.temperatures[output]}`;
    const slot = seen.get(key) ?? firsts.push(output) - 1;
    seen.set(key, slot);
    return slot;
  });
  const keep = (values: ArrayLike<number>): number[] => firsts.map((output) => at(values, output));
  const [outputs, targets] = [Int32Array.from(keep(batch.outputs)), Int32Array.from(keep(batch.targets))];
  return { distinct: { ...batch, outputs, targets, temperatures: Float32Array.from(keep(batch.temperatures)) }, slots };
}
