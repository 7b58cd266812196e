/** A draft's head is most of its cost, so it covers only the commonest ids. The target still emits any token. */

import { at, InputError, parseInput } from '@temperkit/core';
import { z } from 'zod';
import { checkCount, checkTokens } from './distribution.ts';

/** Plain JSON, to be saved with the draft. */
export interface DraftVocabulary {
  formatVersion: 1;
  /** The size of the target's vocabulary. */
  targetSize: number;
  /** The target's id for each of the draft's indices, ascending. */
  ids: readonly number[];
}

const vocabularySchema = z
  .object({ formatVersion: z.literal(1), targetSize: z.int().positive(), ids: z.array(z.int().nonnegative()).min(1) })
  .superRefine(({ targetSize, ids }, context) => {
    const index = ids.findIndex((id, i) => id >= targetSize || id <= (ids[i - 1] ?? -1));
    if (index < 0) return;
    const message = `${ids[index]} is out of place: ids must ascend, and stay below ${targetSize}`;
    context.addIssue({ code: 'custom', path: ['ids', index], message });
  });

/** Checks a vocabulary that was read back. Ids out of order are refused: sorting them would part them from the head's rows. */
export function parseDraftVocabulary(json: unknown, source = 'The draft vocabulary'): DraftVocabulary {
  return parseInput(vocabularySchema, json, `${source} is not valid`);
}

/** A new vocabulary from a set of ids, in any order. */
export function draftVocabulary(ids: Iterable<number>, targetSize: number): DraftVocabulary {
  return parseDraftVocabulary({ formatVersion: 1, targetSize, ids: [...new Set(ids)].sort((a, b) => a - b) });
}

export interface CommonestOptions {
  size: number;
  targetSize: number;
  /** Ids to include however rare they are, such as stop tokens. */
  keep?: readonly number[];
}

/** The commonest ids in the target's own samples. Ties go to the lower id. */
export function commonestVocabulary(samples: Iterable<ArrayLike<number>>, options: CommonestOptions): DraftVocabulary {
  const { size, targetSize, keep = [] } = options;
  checkCount('commonestVocabulary: targetSize', targetSize, 1);
  checkCount('commonestVocabulary: size', size, Math.max(1, new Set(keep).size));
  checkTokens('commonestVocabulary: keep', keep, targetSize);
  const counts = new Float64Array(targetSize);
  let index = 0;
  for (const tokens of samples) {
    checkTokens(`commonestVocabulary: samples[${index++}]`, tokens, targetSize);
    for (let i = 0; i < tokens.length; i++) counts[at(tokens, i)] = at(counts, at(tokens, i)) + 1;
  }
  for (const id of keep) counts[id] = Number.MAX_VALUE;
  const ranked = [...counts.keys()].sort((a, b) => at(counts, b) - at(counts, a));
  return draftVocabulary(ranked.slice(0, size), targetSize);
}

/** A draft's probabilities over the target's vocabulary, with 0 for the ids that it lacks. */
export function expandRow(row: ArrayLike<number>, { targetSize, ids }: DraftVocabulary): Float64Array {
  if (row.length !== ids.length) {
    throw new InputError(
      `expandRow: the row has ${row.length} values, but the draft vocabulary has ${ids.length} ids.`,
    );
  }
  const expanded = new Float64Array(targetSize);
  for (let index = 0; index < ids.length; index++) expanded[at(ids, index)] = at(row, index);
  return expanded;
}

/** The two tensors of an EAGLE-3 checkpoint. `d2t` holds offsets, not ids: index i stands for the id i + d2t[i]. */
export function toEagleMaps({ targetSize, ids }: DraftVocabulary): { d2t: BigInt64Array; t2d: Uint8Array } {
  const t2d = new Uint8Array(targetSize);
  for (const id of ids) t2d[id] = 1;
  return { d2t: BigInt64Array.from(ids, (id, index) => BigInt(id - index)), t2d };
}

export function fromEagleMaps(maps: { d2t: ArrayLike<number | bigint>; t2d: ArrayLike<number> }): DraftVocabulary {
  const ids = Array.from(maps.d2t, (offset, index) => index + Number(offset));
  const marked = Array.from(maps.t2d).filter(Boolean).length;
  if (marked !== ids.length || !ids.every((id) => maps.t2d[id])) {
    throw new InputError('fromEagleMaps: d2t and t2d name different tokens. d2t must hold each id less its index.');
  }
  return parseDraftVocabulary({ formatVersion: 1, targetSize: maps.t2d.length, ids }, 'fromEagleMaps: d2t');
}
