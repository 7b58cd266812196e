import type { Tensor2D } from '@tensorflow/tfjs-core';
import * as tf from '@tensorflow/tfjs-core';
import type { GateOps, ResidualMix, SituBounds } from './gate-ops.ts';
import type { Traced } from './ops.ts';
import { columns, gelu, normalize, traced } from './reference-formulas.ts';
import type { ReferenceWeight } from './reference-weight.ts';

const capped = (x: Tensor2D, bound: number): Tensor2D => tf.mul(tf.tanh(tf.div(x, bound)), bound);

export class ReferenceGates implements GateOps {
  situ(gateUp: Tensor2D, bounds: SituBounds): Traced {
    const width = gateUp.shape[1] / 2;
    return traced([gateUp], [], () => {
      const [gate, up] = [columns(gateUp, 0, width), columns(gateUp, width, width)];
      return tf.mul(tf.mul(capped(gate, bounds.gate), tf.sigmoid(gate)), capped(up, bounds.up));
    });
  }

  geglu(gateUp: Tensor2D): Traced {
    const width = gateUp.shape[1] / 2;
    return traced([gateUp], [], () => tf.mul(gelu(columns(gateUp, 0, width)), columns(gateUp, width, width)));
  }

  multiply(a: Tensor2D, b: Tensor2D): Traced {
    return traced([a, b], [], () => tf.mul(a, b));
  }

  sigmoid(x: Tensor2D, gate: Tensor2D): Traced {
    return traced([x, gate], [], () => tf.mul(x, tf.sigmoid(gate)));
  }

  mixResiduals(values: readonly Tensor2D[], { query, keyGain, gain, epsilon }: ResidualMix<ReferenceWeight>): Traced {
    return traced([...values], gain ? [query, keyGain, gain] : [query, keyGain], () => {
      const scores = values.map((value) =>
        tf.matMul(normalize(value, keyGain.inference, { epsilon }), query.inference, false, true),
      );
      const weights = tf.softmax(tf.concat(scores, 1) as Tensor2D);
      const mixture = values
        .map((value, index) => tf.mul<Tensor2D>(value, columns(weights, index, 1)))
        .reduce((sum, term) => tf.add(sum, term));
      return gain ? normalize(mixture, gain.inference, { epsilon }) : mixture;
    });
  }
}
