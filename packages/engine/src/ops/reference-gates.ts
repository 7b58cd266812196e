import * as tf from '@tensorflow/tfjs-core';
import type { GateOps, ResidualMix, SituBounds } from './gate-ops.ts';
import type { Activation, Traced } from './ops.ts';
import { columns, normalize, traced } from './reference-formulas.ts';
import type { ReferenceWeight } from './reference-weight.ts';

const capped = (x: Activation, bound: number): Activation => tf.mul(tf.tanh(tf.div(x, bound)), bound);

export class ReferenceGates implements GateOps {
  situ(gateUp: Activation, bounds: SituBounds): Traced {
    const width = gateUp.shape[1] / 2;
    return traced([gateUp], [], () => {
      const [gate, up] = [columns(gateUp, 0, width), columns(gateUp, width, width)];
      return tf.mul(tf.mul(capped(gate, bounds.gate), tf.sigmoid(gate)), capped(up, bounds.up));
    });
  }

  geglu(gateUp: Activation): Traced {
    const width = gateUp.shape[1] / 2;
    return traced([gateUp], [], () => {
      const gate = columns(gateUp, 0, width);
      const inner = tf.mul(tf.add(gate, tf.mul(tf.mul(tf.square(gate), gate), 0.044715)), Math.sqrt(2 / Math.PI));
      return tf.mul(tf.mul(tf.div(gate, 2), tf.add(tf.tanh(inner), 1)), columns(gateUp, width, width));
    });
  }

  multiply(a: Activation, b: Activation): Traced {
    return traced([a, b], [], () => tf.mul(a, b));
  }

  sigmoid(x: Activation, gate: Activation): Traced {
    return traced([x, gate], [], () => tf.mul(x, tf.sigmoid(gate)));
  }

  mixResiduals(values: readonly Activation[], { query, keyGain, gain, epsilon }: ResidualMix<ReferenceWeight>): Traced {
    return traced([...values], gain ? [query, keyGain, gain] : [query, keyGain], () => {
      const scores = values.map((value) =>
        tf.matMul(normalize(value, keyGain.inference, { epsilon }), query.inference, false, true),
      );
      const weights = tf.softmax(tf.concat(scores, 1) as Activation);
      const mixture = values
        .map((value, index) => tf.mul<Activation>(value, columns(weights, index, 1)))
        .reduce((sum, term) => tf.add(sum, term));
      return gain ? normalize(mixture, gain.inference, { epsilon }) : mixture;
    });
  }
}
