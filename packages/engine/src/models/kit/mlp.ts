/** The gated MLP. */
import type { Projection } from '../architecture.ts';
import { allOf, linear, type Piece, type RowMap } from './pieces.ts';

/** Each turns rows of gates, then ups, into rows half as wide. */
export const swiglu: RowMap = (tape, gateUp) => tape.record(tape.ops.swiglu(gateUp), gateUp);
export const geglu: RowMap = (tape, gateUp) => tape.record(tape.ops.gates.geglu(gateUp), gateUp);

/** What a file calls the matrices. It may hold the gate and the up projection as one. */
export type MlpNames = Record<'gate' | 'up' | 'down', string> | Record<'gateUp' | 'down', string>;

export const MLP_NAMES = { gate: 'gate_proj', up: 'up_proj', down: 'down_proj' };

export interface MlpOptions {
  hidden: number;
  intermediate: number;
  /** Default `swiglu`. */
  activation?: RowMap;
  mlpBias?: boolean;
  names?: MlpNames;
}

export function mlp(prefix: string, options: MlpOptions): Piece<Projection> {
  const { hidden, intermediate, activation = swiglu, mlpBias: bias, names = MLP_NAMES } = options;
  const modules =
    'gateUp' in names
      ? { [prefix + names.gateUp]: 2 * intermediate }
      : { [prefix + names.gate]: intermediate, [prefix + names.up]: intermediate };
  const gateUp = linear(`${prefix}gate_up_proj`, modules, hidden, { bias, mlp: true, headRows: intermediate });
  const down = linear(prefix + names.down, hidden, intermediate, { bias, mlp: true });
  return {
    ...allOf(gateUp, { specs: [], tapeFloats: intermediate }, down),
    build(parameters) {
      const [widen, narrow] = [gateUp.build(parameters), down.build(parameters)];
      return (tape, x, addend) => narrow(tape, activation(tape, widen(tape, x)), addend);
    },
  };
}

/** The sum of two that read the same input, such as routed and shared experts. */
export function sideBySide(first: Piece<Projection>, second: Piece<Projection>): Piece<Projection> {
  return {
    ...allOf(first, second),
    build(parameters) {
      const [one, other] = [first.build(parameters), second.build(parameters)];
      return (tape, x, addend) => one(tape, x, other(tape, x, addend));
    },
  };
}
