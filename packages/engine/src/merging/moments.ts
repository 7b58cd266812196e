/** What the projections of a model read as it goes through some text. */
import type { LoadedWeights } from '../load.ts';
import type { Architecture, Projection } from '../models/architecture.ts';
import type { Ops, Weight } from '../ops/ops.ts';
import { Tape } from '../tape.ts';
import { parametersOf } from '../weights/weight-set.ts';

/**
 * For each dense projection, the mean of x xᵀ over its inputs. Each x is normalised first, since a few tokens have
 * inputs a thousand times the size of the others'.
 */
export class Moments {
  readonly #ops: Ops;
  readonly #byName = new Map<string, { sums: Weight; ones: Weight; tokens: number }>();

  constructor(ops: Ops) {
    this.#ops = ops;
  }

  add(architecture: Architecture, { sets, qat }: LoadedWeights, sequences: readonly (readonly number[])[]): void {
    const ops = this.#ops;
    const parameters = parametersOf(sets, undefined, qat);
    const projection = (name: string): Projection => {
      const project = parameters.projection(name);
      return (tape, x, addend, assignment) => {
        if (!assignment) {
          const own = this.#entry(name, x.shape[1]);
          ops.addOuterProducts(own.sums, tape.record(ops.rmsNorm(x, own.ones, { epsilon: 1e-12 }), x));
          own.tokens += x.shape[0];
        }
        return project(tape, x, addend, assignment);
      };
    };
    const network = architecture.build(ops, { ...parameters, projection });
    for (const sequence of sequences) {
      const tokens = Int32Array.from(sequence);
      const [positions, parents] = [tokens.map((_, i) => i), tokens.map((_, i) => i - 1)];
      const batch = { tokens, positions, outputs: Int32Array.of(0), context: { parents } };
      Tape.with(ops, 'forget', (tape) => network.forward(tape, batch));
    }
  }

  of(name: string): Float32Array | undefined {
    const own = this.#byName.get(name);
    return own?.sums.read('gradient', 0, own.sums.rows).map((sum) => sum / own.tokens);
  }

  dispose(): void {
    for (const { sums, ones } of this.#byName.values()) for (const weight of [sums, ones]) weight.dispose();
    this.#byName.clear();
  }

  #entry(name: string, columns: number) {
    const known = this.#byName.get(name);
    if (known) return known;
    const sums = this.#ops.createWeight({ kind: 'matrix', rows: columns, columns, precision: 'f32', trainable: true });
    const ones = this.#ops.createWeight({ kind: 'vector', rows: 1, columns, precision: 'f32', trainable: false });
    ones.write('master', 0, new Float32Array(columns).fill(1));
    const entry = { sums, ones, tokens: 0 };
    this.#byName.set(name, entry);
    return entry;
  }
}
