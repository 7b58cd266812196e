/** A layer: a mixer and then an MLP, each after a norm and added to its input. */
import type { Activation, Norm } from '../../ops/ops.ts';
import type { Tape } from '../../tape.ts';
import type { Projection } from '../architecture.ts';
import { allOf, type Mixer, norm, type Pass, type Piece, type Place } from './pieces.ts';

export type Layer = (tape: Tape, x: Activation, pass: Pass) => Activation;

export interface LayerOptions {
  hidden: number;
  norm: Norm;
  /** The names of the norms before the mixer and before the MLP. By default Llama's. */
  before?: readonly [string, string];
  /** Those of norms on their outputs. */
  after?: readonly [string, string];
  /** Multiplies both outputs. */
  residualScale?: number;
}

function sublayer({ prefix }: Place, options: LayerOptions, which: 0 | 1, body: Piece<Mixer>): Piece<Layer> {
  const { hidden, before = ['input_layernorm', 'post_attention_layernorm'], after, residualScale = 1 } = options;
  const first = norm(prefix + before[which], hidden, options.norm);
  const last = after && norm(prefix + after[which], hidden, options.norm);
  // Otherwise the body's last product adds the input as it goes.
  const addsApart = last !== undefined || residualScale !== 1;
  return {
    ...allOf(first, body, last, { specs: [], tapeFloats: addsApart ? hidden : 0 }),
    build(parameters) {
      const [enter, run, leave] = [first.build(parameters), body.build(parameters), last?.build(parameters)];
      return (tape, x, pass) => {
        if (!addsApart) return run(tape, enter(tape, x), pass, x);
        const output = run(tape, enter(tape, x), pass);
        const change = leave?.(tape, output) ?? output;
        return tape.record(tape.ops.scale(change, residualScale, x), change, x);
      };
    },
  };
}

export function layer(place: Place, options: LayerOptions, mixer: Piece<Mixer>, mlp: Piece<Projection>): Piece<Layer> {
  const first = sublayer(place, options, 0, mixer);
  const second = sublayer(place, options, 1, {
    ...mlp,
    build(parameters) {
      const feed = mlp.build(parameters);
      return (tape, x, _, addend) => feed(tape, x, addend);
    },
  });
  return {
    ...allOf(first, second),
    build(parameters) {
      const [mix, feed] = [first.build(parameters), second.build(parameters)];
      return (tape, x, pass) => feed(tape, mix(tape, x, pass), pass);
    },
  };
}
