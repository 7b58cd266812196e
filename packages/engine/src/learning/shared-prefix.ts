/**
 * Trains a prefix once for all the micro-batches that follow it, such as a system message with its tools.
 *
 * The prefix's tape stays open. Each batch attends to its keys and values, and the gradients that they get are summed and
 * sent back through the prefix at the end.
 */
import { at } from '@temperkit/core';
import type { Activation } from '../ops/ops.ts';
import { Tape } from '../tape.ts';
import type { Scorer } from './head.ts';
import type { MicroBatch } from './micro-batches.ts';

const countFrom = (first: number, length: number): Int32Array => new Int32Array(length).map((_, i) => first + i);

/** `learn` is given a function that places a batch, whose sequences lack the prefix, after it. */
export function withSharedPrefix(
  { ops, network }: Scorer,
  prefix: readonly number[],
  learn: (afterPrefix: (batch: MicroBatch) => MicroBatch) => void,
): void {
  const { length } = prefix;
  const chain = countFrom(-1, length);
  const qkvs: Activation[] = [];
  const gradients: Activation[] = [];

  function addGradient(layer: number, gradient: Activation): void {
    const earlier = gradients[layer];
    gradients[layer] = earlier ? ops.add(earlier, gradient) : gradient;
    if (earlier) for (const spent of [earlier, gradient]) spent.dispose();
  }

  const afterPrefix = (batch: MicroBatch): MicroBatch => ({
    ...batch,
    positions: batch.positions.map((position) => position + length),
    context: {
      parents: Int32Array.from([...chain, ...batch.context.parents.map((parent) => parent + length)]),
      intercept(tape, qkv, layer, attention) {
        const { output, backward: split } = ops.joinRows(at(qkvs, layer), qkv);
        const backward = (dy: Activation): Activation[] => {
          const parts = split(dy);
          addGradient(layer, at(parts, 0));
          return parts.slice(1);
        };
        const attended = attention(tape, tape.record({ output, backward }, qkv));
        return tape.record(ops.gatherRows(attended, countFrom(length, batch.tokens.length)), attended);
      },
    },
  });

  Tape.with(ops, 'keep', (tape) => {
    network.forward(tape, {
      tokens: Int32Array.from(prefix),
      positions: countFrom(0, length),
      outputs: Int32Array.of(0),
      context: {
        parents: chain,
        intercept(on, qkv, layer, attention) {
          qkvs[layer] = qkv;
          return attention(on, qkv);
        },
      },
    });
    try {
      learn(afterPrefix);
      const last = qkvs.length - 1;
      for (const [layer, gradient] of gradients.splice(0, last).entries()) tape.addGradient(at(qkvs, layer), gradient);
      tape.backward(at(qkvs, last), at(gradients, 0));
    } finally {
      for (const gradient of gradients) gradient?.dispose();
    }
  });
}
