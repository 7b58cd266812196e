/** What the parts of a model are declared with. */
import { sum } from '@temperkit/core';
import type { Activation, LayerCache, Norm, Ops } from '../../ops/ops.ts';
import type { Tape } from '../../tape.ts';
import { type Batch, biasName, type ParameterSpec, type Parameters, type Projection } from '../architecture.ts';
import type { Rotation } from './rope.ts';

/** What one layer remembers of a sequence. */
export interface CacheSpec {
  /** For each token. */
  floats: number;
  /** Of attention or of a recurrent state. */
  headSize?: number;
  /** Whether tokens meet in a state, and not in `overTokens`. */
  recurrent?: true;
  create(ops: Ops, saved?: Float32Array): LayerCache;
}

/** A part of a model: its parameters, what a token costs in it, and the function that it computes. */
export interface Piece<Built> {
  specs: ParameterSpec[];
  tapeFloats: number;
  /** One for each layer in it. */
  caches?: CacheSpec[];
  build(parameters: Parameters): Built;
}

/** What the layers of one forward pass share. */
export interface Pass {
  context: Batch['context'];
  anglesOf(rotation: Rotation): Activation;
}

export type RowMap = (tape: Tape, x: Activation) => Activation;

/** The part of a layer in which tokens meet. It adds `addend` to its output. */
export type Mixer = (tape: Tape, x: Activation, pass: Pass, addend?: Activation) => Activation;

/** Where a layer's tensors are, with the last dot, and which layer it is. */
export interface Place {
  prefix: string;
  index: number;
}

/** A projection that is one tensor of the file. */
export function matrix(name: string, rows: number, columns: number, headRows?: number): ParameterSpec {
  return { name, role: 'projection', columns, parts: [{ tensor: `${name}.weight`, rows, headRows }] };
}

export function gain(name: string, width: number, { gainOffset }: Partial<Norm> = {}): ParameterSpec {
  const spec: ParameterSpec = { name, role: 'gain', columns: 1, parts: [{ tensor: `${name}.weight`, rows: width }] };
  return gainOffset ? { ...spec, initial: () => 1 - gainOffset } : spec;
}

export function norm(name: string, width: number, settings: Norm): Piece<RowMap> {
  return {
    specs: [gain(name, width, settings)],
    tapeFloats: width,
    build({ weight }) {
      const gains = weight(name);
      return (tape, x) => tape.record(tape.ops.rmsNorm(x, gains, settings), x);
    },
  };
}

export interface LinearOptions extends Pick<ParameterSpec, 'mlp'> {
  bias?: boolean;
  headRows?: number;
}

/** One product. `rows` may name several of the file's modules, whose outputs then lie side by side. */
export function linear(
  name: string,
  rows: number | Record<string, number>,
  columns: number,
  { bias, headRows, ...marks }: LinearOptions = {},
): Piece<Projection> {
  const modules = typeof rows === 'number' ? { [name]: rows } : rows;
  const partsOf = (suffix: string): ParameterSpec['parts'] =>
    Object.entries(modules).map(([module, rows]) => ({ tensor: `${module}.${suffix}`, rows, headRows }));
  const biases: ParameterSpec = { name: biasName(name), role: 'bias', columns: 1, parts: partsOf('bias') };
  return {
    specs: [{ name, role: 'projection', columns, parts: partsOf('weight'), ...marks }, ...(bias ? [biases] : [])],
    tapeFloats: sum(Object.values(modules)),
    build: ({ projection }) => projection(name),
  };
}

/** The parameters, the cost and the caches of several pieces. */
export function allOf(
  ...pieces: (Omit<Piece<unknown>, 'build'> | undefined)[]
): Required<Omit<Piece<unknown>, 'build'>> {
  const present = pieces.filter((piece) => piece !== undefined);
  return {
    specs: present.flatMap(({ specs }) => specs),
    tapeFloats: sum(present.map(({ tapeFloats }) => tapeFloats)),
    caches: present.flatMap(({ caches = [] }) => caches),
  };
}

/** One after another. */
export function chain(...pieces: Piece<RowMap>[]): Piece<RowMap> {
  return {
    ...allOf(...pieces),
    build(parameters) {
      const steps = pieces.map((piece) => piece.build(parameters));
      return (tape, x) => steps.reduce((rows, step) => step(tape, rows), x);
    },
  };
}

/** Some of an activation's columns, or several stretches of them side by side. */
export function pick(tape: Tape, x: Activation, ...stretches: (readonly [from: number, count: number])[]): Activation {
  const pieces = stretches.map(([from, count]) => ({ source: 0, from, count }));
  return tape.record(tape.ops.joinColumns([x], pieces), x);
}

export const multiply = (tape: Tape, a: Activation, b: Activation): Activation =>
  tape.record(tape.ops.gates.multiply(a, b), a, b);
