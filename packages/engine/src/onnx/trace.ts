/**
 * A model as an ONNX graph. The family's own forward pass runs once, on operations that add nodes and compute nothing,
 * so no family is described a second time. Rows are [batch × tokens, width], as in the engine.
 */
import { at } from '@temperkit/core';
import { type Architecture, biasName, type ParameterSpec, type Parameters, rowsOf } from '../models/architecture.ts';
import type { Activation, Heads, Norm, Ops, Traced, Weight } from '../ops/ops.ts';
import { Tape } from '../tape.ts';
import { type Angles, anglesOf, attend, bySequence, type Qkv, rotate, splitHeads } from './attention.ts';
import type { Graph } from './graph.ts';
import type { Weights } from './weights.ts';

interface Rows {
  name: string;
  width: number;
}

type Used = 'embed' | 'scale' | 'rmsNorm' | 'headNorm' | 'rotate' | 'cachedAttention' | 'swiglu' | 'gatherRows';

/** A family only hands tensors and weights from one operation to the next, so here they hold what the graph calls them. */
const activation = (value: Rows | Qkv | Angles): Activation => value as unknown as Activation;
const inside = <T extends Rows | Qkv | Angles | ParameterSpec = Rows>(handle: Activation | Weight): T =>
  handle as unknown as T;
const traced = (value: Rows | Qkv): Traced => ({ output: activation(value), backward: () => [] });

function opsOf(graph: Graph, weights: Weights): Pick<Ops, Used> & { gates: Pick<Ops['gates'], 'geglu'> } {
  const times = (x: string, factor: number): string => graph.op('Mul', [x, graph.floats(factor)]);
  const plus = (x: string, term: number): string => graph.op('Add', [x, graph.floats(term)]);
  let layer = 0;

  function normalize(x: string, gain: Weight, { epsilon, gainOffset }: Norm): string {
    const meanSquare = graph.op('ReduceMean', [graph.op('Pow', [x, graph.floats(2)])], { axes: [-1] });
    const gains = weights.vector(inside<ParameterSpec>(gain));
    const unit = graph.op('Div', [x, graph.op('Sqrt', [plus(meanSquare, epsilon)])]);
    return graph.op('Mul', [unit, gainOffset ? plus(gains, gainOffset) : gains]);
  }

  /** Once split, the heads stay apart until attention has read them. */
  function headsOf(qkv: Activation, heads: Heads): Qkv {
    const value = inside<Rows | Qkv>(qkv);
    return 'name' in value ? splitHeads(graph, value.name, heads) : value;
  }

  /** gate × sigmoid(inner(gate)) × up */
  function gated(gateUp: Activation, inner: (gate: string) => string): Traced {
    const width = inside(gateUp).width / 2;
    const [gate, up] = graph.split(inside(gateUp).name, 1, [width, width]);
    return traced({ name: graph.op('Mul', [graph.op('Mul', [gate, graph.op('Sigmoid', [inner(gate)])]), up]), width });
  }

  return {
    embed(table) {
      const spec = inside<ParameterSpec>(table);
      return traced({ name: weights.rows(spec, graph.reshape('input_ids', -1)), width: spec.columns });
    },
    scale(x, factor, addend) {
      const scaled = factor === 1 ? inside(x).name : times(inside(x).name, factor);
      return traced({ ...inside(x), name: addend ? graph.op('Add', [scaled, inside(addend).name]) : scaled });
    },
    rmsNorm: (x, gain, norm) => traced({ ...inside(x), name: normalize(inside(x).name, gain, norm) }),
    headNorm(qkv, heads, queryGain, keyGain, norm) {
      const [queries, keys, values] = headsOf(qkv, heads);
      return traced([normalize(queries, queryGain, norm), normalize(keys, keyGain, norm), values]);
    },
    rotate(qkv, heads, angles) {
      const [queries, keys, values] = headsOf(qkv, heads);
      const turn = (x: string): string => rotate(graph, x, heads.size, inside<Angles>(angles));
      return traced([turn(queries), turn(keys), values]);
    },
    cachedAttention: (qkv, spec) =>
      activation({ name: attend(graph, headsOf(qkv, spec), spec, layer++), width: spec.queries * spec.size }),
    swiglu: (gateUp) => gated(gateUp, (gate) => gate),
    gates: {
      // (1 + tanh y) / 2 is the sigmoid of 2y.
      geglu: (gateUp) =>
        gated(gateUp, (gate) => {
          const series = plus(times(graph.op('Mul', [gate, gate]), 0.044715), 1);
          return times(graph.op('Mul', [gate, series]), 2 * Math.sqrt(2 / Math.PI));
        }),
    },
    // The last `num_logits_to_keep` of each sequence, where 0 keeps all.
    gatherRows(x) {
      const { name, width } = inside(x);
      const first = graph.unsqueeze(graph.op('Neg', ['num_logits_to_keep']), 0);
      const bounds = [first, graph.integers([Number.MAX_SAFE_INTEGER]), graph.integers([1])];
      const kept = graph.op('Slice', [bySequence(graph, name, width), ...bounds]);
      return traced({ name: graph.reshape(kept, -1, width), width });
    },
  };
}

/** The inputs and outputs are those that transformers.js looks for. */
export function trace(architecture: Architecture, graph: Graph, weights: Weights): void {
  graph.input({ name: 'input_ids', type: 'int64', shape: ['batch_size', 'sequence_length'] });
  graph.input({ name: 'attention_mask', type: 'int64', shape: ['batch_size', 'total_sequence_length'] });
  graph.input({ name: 'position_ids', type: 'int64', shape: ['batch_size', 'sequence_length'] });
  graph.input({ name: 'num_logits_to_keep', type: 'int64', shape: [] });

  const specsNamed = (name: string): ParameterSpec[] => architecture.parameters.filter((spec) => spec.name === name);
  const parameters: Parameters = {
    weight: (name) => at(specsNamed(name), 0) as unknown as Weight,
    projection: (name) => (_, x, addend) => {
      const spec = at(specsNamed(name), 0);
      const terms = [...specsNamed(biasName(name)).map(weights.vector), ...(addend ? [inside(addend).name] : [])];
      const sum = terms.reduce((y, term) => graph.op('Add', [y, term]), weights.product(spec, inside(x).name));
      return activation({ name: sum, width: rowsOf(spec) });
    },
  };
  const ops = opsOf(graph, weights) as Ops;
  const [network, tape, none] = [architecture.build(ops, parameters), new Tape(ops, 'keep'), new Int32Array()];
  const hidden = network.forward(tape, {
    ...{ tokens: none, positions: none, outputs: none, context: { caches: [], counts: [] } },
    anglesOf: (rotation) => activation(anglesOf(graph, rotation)),
  });

  const { name, width } = inside(network.logits(tape, hidden));
  const batch = graph.op('Shape', ['input_ids'], { end: 1 });
  const shape = graph.op('Concat', [batch, graph.integers([-1, width])], { axis: 0 });
  graph.output({ name: 'logits', type: 'float32', shape: ['batch_size', 'kept_length', width] }, 'Reshape', [
    name,
    shape,
  ]);
}
