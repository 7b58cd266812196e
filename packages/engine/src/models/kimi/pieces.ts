/** What the parts of a Kimi model are declared with. */
import type { Activation } from '../../ops/ops.ts';
import type { Tape } from '../../tape.ts';
import type { ParameterSpec, Parameters } from '../architecture.ts';

/** A part of a model: its parameters, what a token costs in it on the tape, and the function that it computes. */
export interface Piece<Built> {
  specs: ParameterSpec[];
  tapeFloats: number;
  build(parameters: Parameters): Built;
}

export type RowMap = (tape: Tape, x: Activation) => Activation;

/** A projection that is one tensor of the file. */
export function matrix(name: string, rows: number, columns: number, headRows?: number): ParameterSpec {
  return { name, role: 'projection', columns, parts: [{ tensor: `${name}.weight`, rows, headRows }] };
}

export function gain(name: string, width: number): ParameterSpec {
  return { name, role: 'gain', columns: 1, parts: [{ tensor: `${name}.weight`, rows: width }] };
}

export function norm(name: string, width: number, epsilon: number): Piece<RowMap> {
  return {
    specs: [gain(name, width)],
    tapeFloats: width,
    build({ weight }) {
      const gains = weight(name);
      return (tape, x) => tape.record(tape.ops.rmsNorm(x, gains, epsilon), x);
    },
  };
}

export function linear(name: string, rows: number, columns: number, headRows?: number): Piece<RowMap> {
  return {
    specs: [matrix(name, rows, columns, headRows)],
    tapeFloats: rows,
    build: ({ projection }) => projection(name),
  };
}

/** The parameters and the cost of several pieces. */
export function allOf(...pieces: (Omit<Piece<unknown>, 'build'> | undefined)[]): Omit<Piece<unknown>, 'build'> {
  const present = pieces.filter((piece) => piece !== undefined);
  return {
    specs: present.flatMap(({ specs }) => specs),
    tapeFloats: present.reduce((sum, { tapeFloats }) => sum + tapeFloats, 0),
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
