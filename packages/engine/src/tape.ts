/**
 * The gradient tape: a list of traced operations, walked backwards.
 *
 * It is not tfjs's tape, which lives only inside one `tf.grad` call. That would hold every tensor until the call ends,
 * or else cost a second forward pass. This one frees each activation as soon as the backward pass is done with it.
 */
import { at } from '@temperkit/core';
import type { Activation, Ops, Traced } from './ops/ops.ts';

/**
 * What becomes of a block's inner activations. `keep` holds them for the backward pass, `recompute` runs the block
 * again there, and `forget` is for passes that have no backward.
 */
export type TapeMode = 'keep' | 'recompute' | 'forget';

interface Entry {
  traced: Traced;
  inputs: readonly Activation[];
}

function free({ traced }: Entry): void {
  traced.output.dispose();
  if (traced.saved) for (const tensor of traced.saved) tensor.dispose();
}

/** Owns every tensor that it records. Call `dispose` when done, also after an error. */
export class Tape {
  readonly ops: Ops;
  readonly #mode: TapeMode;
  readonly #entries: Entry[] = [];
  readonly #constants: Activation[] = [];
  readonly #seeds: [Activation, Activation][] = [];

  constructor(ops: Ops, mode: TapeMode) {
    this.ops = ops;
    this.#mode = mode;
  }

  /** Runs `work` on a new tape, and disposes of it. */
  static with<T>(ops: Ops, mode: TapeMode, work: (tape: Tape) => T): T {
    const tape = new Tape(ops, mode);
    try {
      return work(tape);
    } finally {
      tape.dispose();
    }
  }

  record(traced: Traced, ...inputs: Activation[]): Activation {
    this.#entries.push({ traced, inputs });
    return traced.output;
  }

  /** Holds a tensor that needs no gradient, for as long as the tape lives. */
  constant(value: Activation): Activation {
    this.#constants.push(value);
    return value;
  }

  /**
   * Runs one block of a model, whose only inputs from this tape are `x` and `carried`.
   * Under `forget` that uses up everything recorded so far, except what is carried.
   */
  block(
    x: Activation,
    body: (tape: Tape, x: Activation) => Activation,
    carried: readonly Activation[] = [],
  ): Activation {
    if (this.#mode === 'keep') return body(this, x);
    const output = Tape.with(this.ops, 'keep', (inner) => inner.#surrender(body(inner, x)));
    if (this.#mode === 'forget') this.#forgetAllBut(carried);
    const inputs = carried.includes(x) ? carried : [x, ...carried];
    const backward = (dy: Activation): Activation[] =>
      Tape.with(this.ops, 'keep', (again) => again.backward(body(again, x), dy, inputs));
    return this.record({ output, backward }, ...inputs);
  }

  /** Takes the gradient that a second loss gives a recorded activation, for `backward` to send along. */
  addGradient(activation: Activation, gradient: Activation): void {
    this.#seeds.push([activation, gradient]);
  }

  /** Sends `dy` back from `output`, emptying the tape. Returns the gradients of `inputs`, which came from outside. */
  backward(output: Activation, dy: Activation, inputs: readonly Activation[] = []): Activation[] {
    const gradients = new Map([[output, dy]]);
    const discard = (gradient: Activation): void => {
      if (gradient !== dy && ![...gradients.values()].includes(gradient)) gradient.dispose();
    };
    const add = (input: Activation, gradient: Activation): void => {
      const earlier = gradients.get(input);
      gradients.set(input, earlier ? this.ops.add(earlier, gradient) : gradient);
      if (earlier) for (const spent of [earlier, gradient]) discard(spent);
    };
    try {
      for (const seed of this.#seeds.splice(0)) add(...seed);
      this.#unwind(({ traced, inputs: sources }) => {
        const incoming = gradients.get(traced.output);
        if (!incoming) return;
        for (const [index, gradient] of traced.backward(incoming).entries()) add(at(sources, index), gradient);
        gradients.delete(traced.output);
        discard(incoming);
      });
      return inputs.map((input) => {
        const gradient = gradients.get(input);
        if (!gradient || gradient === dy) throw new RangeError('an input reaches the output through no operation');
        gradients.delete(input);
        return gradient;
      });
    } finally {
      for (const gradient of gradients.values()) if (gradient !== dy) gradient.dispose();
    }
  }

  dispose(): void {
    this.#unwind();
    for (const constant of this.#constants.splice(0)) constant.dispose();
  }

  /** Frees the entries, the last first, after visiting each. */
  #unwind(visit?: (entry: Entry) => void): void {
    for (let entry = this.#entries.at(-1); entry; entry = this.#entries.at(-1)) {
      visit?.(entry);
      this.#entries.pop();
      free(entry);
    }
  }

  #forgetAllBut(kept: readonly Activation[]): void {
    for (const entry of this.#entries.splice(0)) {
      if (kept.includes(entry.traced.output)) this.#entries.push(entry);
      else free(entry);
    }
  }

  /** Hands the last result over to the caller. */
  #surrender(output: Activation): Activation {
    const entry = this.#entries.at(-1);
    if (entry?.traced.output !== output) throw new RangeError('a block must return the result of its last operation');
    this.#entries.pop();
    if (entry.traced.saved) this.#constants.push(...entry.traced.saved);
    return output;
  }
}
