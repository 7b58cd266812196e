/**
 * Lays lessons out for unrolled training. A draft may start at any trained token. Its chain predicts that token and
 * those after it, each step from the head's own last output and the true token, for as long as they are trained.
 */
import { at } from '@temperkit/core';
import type { Lesson } from './lessons.ts';

export interface Chain {
  /** Indices of the lesson, and among its positions of the first token that the chain predicts. */
  lesson: number;
  first: number;
  steps: number;
  /** Its row in the first step. */
  anchor: number;
}

export interface ChainBatch {
  /** The first step reads the target's features, at every token up to each lesson's last anchor. */
  features: Uint16Array[];
  tokens: Int32Array;
  positions: Int32Array;
  parents: Int32Array;
  /** The longest first, so that each later step holds the first rows of the step before. */
  chains: Chain[];
}

type Start = Omit<Chain, 'anchor'>;

function startsOf({ positions }: Lesson, lesson: number, mostSteps: number): Start[] {
  const starts: Start[] = [];
  for (let first = positions.length - 1, run = 0; first >= 0; first--) {
    run = positions[first + 1] === at(positions, first) + 1 ? run + 1 : 1;
    // A head needs two tokens before the one that it predicts.
    if (at(positions, first) >= 2) starts.push({ lesson, first, steps: Math.min(run, mostSteps) });
  }
  return starts.reverse();
}

function assemble(lessons: readonly Lesson[], starts: readonly Start[]): ChainBatch {
  const features: Uint16Array[] = [];
  const [tokens, positions, parents]: [number[], number[], number[]] = [[], [], []];
  let [current, root] = [-1, 0];
  const chains = starts.map((start): Chain => {
    const lesson = at(lessons, start.lesson);
    if (start.lesson !== current) [current, root] = [start.lesson, tokens.length];
    const anchor = root + at(lesson.positions, start.first) - 2;
    for (let row = tokens.length; row <= anchor; row++) {
      features.push(at(lesson.features, row - root));
      tokens.push(at(lesson.tokens, row - root + 1));
      positions.push(row - root);
      parents.push(row === root ? -1 : row - 1);
    }
    return { ...start, anchor };
  });
  return {
    features,
    tokens: Int32Array.from(tokens),
    positions: Int32Array.from(positions),
    parents: Int32Array.from(parents),
    chains: chains.sort((a, b) => b.steps - a.steps),
  };
}

/** Batches of about equal size, none with more than `mostChains`. A long lesson may be spread over several. */
export function* chainBatches(lessons: readonly Lesson[], steps: number, mostChains: number): Generator<ChainBatch> {
  const starts = lessons.flatMap((lesson, index) => startsOf(lesson, index, steps));
  const each = Math.ceil(starts.length / Math.ceil(starts.length / mostChains));
  for (let first = 0; first < starts.length; first += each) yield assemble(lessons, starts.slice(first, first + each));
}
