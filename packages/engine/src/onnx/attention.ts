/** Attention over a key-value cache, in ONNX's own operators. Heads are [batch, heads, tokens, size]. */
import type { Rotation } from '../models/kit/rope.ts';
import type { Attention, Heads } from '../ops/ops.ts';
import { ELEMENTS } from './file.ts';
import type { Graph } from './graph.ts';

/** Finite, so that a padding token, which sees nothing, still gets numbers. */
const HIDDEN_SCORE = -1e30;
const SWAP_HEADS_AND_TOKENS = { perm: [0, 2, 1, 3] };

export type Qkv = readonly [queries: string, keys: string, values: string];
export type Angles = { width: number; cos: string; sin: string };

/** Rows of [batch × tokens, …] as [batch, tokens, ...sizes]. */
export function bySequence(graph: Graph, rows: string, ...sizes: number[]): string {
  const shape = graph.op('Concat', [graph.op('Shape', ['input_ids']), graph.integers(sizes)], { axis: 0 });
  return graph.op('Reshape', [rows, shape]);
}

export function splitHeads(graph: Graph, rows: string, { queries, keys, size }: Heads): Qkv {
  const all = graph.op('Transpose', [bySequence(graph, rows, queries + 2 * keys, size)], SWAP_HEADS_AND_TOKENS);
  return graph.split(all, 1, [queries, keys, keys]);
}

export function anglesOf(graph: Graph, { width, frequencies, gain }: Rotation): Angles {
  const positions = graph.op('Cast', [graph.unsqueeze('position_ids', 1, 3)], { to: ELEMENTS.float32.code });
  const angles = graph.op('Mul', [positions, graph.floats([...frequencies])]);
  const table = (operator: string): string => graph.op('Mul', [graph.op(operator, [angles]), graph.floats(gain)]);
  return { width, cos: table('Cos'), sin: table('Sin') };
}

export function rotate(graph: Graph, heads: string, size: number, { width, cos, sin }: Angles): string {
  const [first, second, ...still] = graph.split(heads, 3, [
    width / 2,
    width / 2,
    ...(size > width ? [size - width] : []),
  ]);
  const turned = [
    graph.op('Sub', [graph.op('Mul', [first, cos]), graph.op('Mul', [second, sin])]),
    graph.op('Add', [graph.op('Mul', [second, cos]), graph.op('Mul', [first, sin])]),
  ];
  return graph.op('Concat', [...turned, ...still], { axis: 3 });
}

/** What is added to the scores: [batch, 1, the queries that share a key × new tokens, all tokens]. */
function maskOf(graph: Graph, { queries, keys, window }: Attention): string {
  const [zero, one] = [graph.integers(0), graph.integers(1)];
  const lengthOf = (input: string): string => graph.op('Gather', [graph.op('Shape', [input]), one]);
  const total = lengthOf('attention_mask');
  const slotsFrom = (first: string): string => graph.op('Range', [first, total, one]);
  const fresh = slotsFrom(graph.op('Sub', [total, lengthOf('input_ids')]));
  const distance = graph.op('Sub', [graph.unsqueeze(fresh, 1), slotsFrom(zero)]);
  const conditions = [
    graph.op('Greater', [graph.unsqueeze('attention_mask', 1, 2), zero]),
    graph.op('GreaterOrEqual', [distance, zero]),
    ...(window ? [graph.op('Less', [distance, graph.integers(window)])] : []),
  ];
  const visible = conditions.reduce((all, condition) => graph.op('And', [all, condition]));
  const mask = graph.op('Where', [visible, graph.floats(0), graph.floats(HIDDEN_SCORE)]);
  return graph.op('Tile', [mask, graph.integers([1, 1, queries / keys, 1])]);
}

/** Adds the layer's cache to the graph's inputs and outputs. Returns rows of [batch × tokens, queries × size]. */
export function attend(graph: Graph, [query, key, value]: Qkv, spec: Attention, layer: number): string {
  const { queries, keys, size, scale = size ** -0.5 } = spec;
  const port = (name: string, length: string) =>
    ({ name, type: 'float32', shape: ['batch_size', keys, length, size] }) as const;
  const cached = (kind: string, fresh: string): string => {
    const past = graph.input(port(`past_key_values.${layer}.${kind}`, 'past_sequence_length'));
    return graph.output(port(`present.${layer}.${kind}`, 'total_sequence_length'), 'Concat', [past, fresh], {
      axis: 2,
    });
  };
  // The queries that share a key become rows of one product, so the cache is not repeated for each.
  const grouped = graph.reshape(query, 0, keys, -1, size);
  const products = graph.op('MatMul', [grouped, graph.op('Transpose', [cached('key', key)], { perm: [0, 1, 3, 2] })]);
  const scores = graph.op('Add', [graph.op('Mul', [products, graph.floats(scale)]), maskOf(graph, spec)]);
  const read = graph.op('MatMul', [graph.op('Softmax', [scores], { axis: -1 }), cached('value', value)]);
  const byToken = graph.op('Transpose', [graph.reshape(read, 0, queries, -1, size)], SWAP_HEADS_AND_TOKENS);
  return graph.reshape(byToken, -1, queries * size);
}
