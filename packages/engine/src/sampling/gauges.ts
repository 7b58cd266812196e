import { at, type SamplerStatus } from '@temperkit/core';

const NAMES = [
  'running',
  'queued',
  'cacheUse',
  'promptTokens',
  'reusedTokens',
  'hostTokens',
  'diskTokens',
  'keptTokens',
  'diskFailures',
] as const satisfies readonly (keyof SamplerStatus)[];
type Name = (typeof NAMES)[number];

/** A scheduler's status, in memory that another thread can read while this one is in the middle of a step. */
export class Gauges {
  readonly buffer: SharedArrayBuffer;
  readonly #values: Float64Array;

  constructor(buffer = new SharedArrayBuffer(NAMES.length * Float64Array.BYTES_PER_ELEMENT)) {
    this.buffer = buffer;
    this.#values = new Float64Array(buffer);
  }

  set(name: Name, value: number): void {
    this.#values[NAMES.indexOf(name)] = value;
  }

  add(name: Name, amount: number): void {
    this.set(name, at(this.#values, NAMES.indexOf(name)) + amount);
  }

  read(): SamplerStatus {
    return Object.fromEntries(NAMES.map((name, index) => [name, at(this.#values, index)])) as Record<Name, number>;
  }
}
