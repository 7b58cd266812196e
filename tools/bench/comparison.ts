import { at } from '@temperkit/core';

/** One row of the output. */
export interface Result {
  name: string;
  ours: number;
  /** The peer's three fields are `null` when we ran alone. */
  peer: number | null;
  peerName: string | null;
  unit: string;
  /** Above 1 when we are faster. */
  ratio: number | null;
  /** The rate that the machine allows, and what sets it. */
  limit?: number;
  bound?: string;
  details?: unknown;
}

export interface BenchContext {
  /** A folder that is removed at the end. */
  scratch: string;
  threads: number;
  repeats: number;
  /** Whether other projects' programs may run. */
  peers: boolean;
  /** The folder of a random model in SmolLM2-135M's shape, written on first use. */
  model(): Promise<string>;
}

/** A benchmark that sets up its own sides. Its progress goes to standard error. */
export interface Comparison {
  /** For `--only`. */
  name: string;
  run(context: BenchContext): Promise<Result[]>;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (at(sorted, Math.floor(middle)) + at(sorted, Math.ceil(middle))) / 2;
}

export function describeResult({ name, ours, peer, peerName, unit, ratio, limit, bound }: Result): string {
  const figure = (value: number): string => `${Number(value.toPrecision(4))} ${unit}`;
  const against = peer === null ? '' : `, against ${figure(peer)} for ${peerName}: ratio ${ratio?.toFixed(2)}`;
  return `${name}: ${figure(ours)}${against}${limit ? `; ${bound} allows ${figure(limit)}` : ''}`;
}
