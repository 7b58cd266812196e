/** A layer's MLP, or its routed and shared experts. In K3's LatentMoE the routed ones work in a narrower width. */
import type { ParameterSpec, Projection } from '../architecture.ts';
import { buildMixture, type Mixture, mixtureSpecs, mixtureTapeFloats } from '../mixture.ts';
import type { ExpertsConfig, KimiConfig } from './config.ts';
import { allOf, linear, matrix, norm, type Piece, type RowMap } from './pieces.ts';

function activation({ situ }: KimiConfig): RowMap {
  return (tape, gateUp) => tape.record(situ ? tape.ops.gates.situ(gateUp, situ) : tape.ops.swiglu(gateUp), gateUp);
}

function mlp(prefix: string, config: KimiConfig, intermediate: number): Piece<Projection> {
  const { hidden } = config;
  const parts = ['gate', 'up'].map((part) => ({ tensor: `${prefix}${part}_proj.weight`, rows: intermediate }));
  const gateUp: ParameterSpec = { name: `${prefix}gate_up_proj`, role: 'projection', columns: hidden, parts };
  const down = matrix(`${prefix}down_proj`, hidden, intermediate);
  return {
    specs: [gateUp, down].map((spec) => ({ ...spec, mlp: true })),
    tapeFloats: 3 * intermediate + hidden,
    build({ projection }) {
      const [widen, activate, narrow] = [projection(gateUp.name), activation(config), projection(down.name)];
      return (tape, x, addend) => narrow(tape, activate(tape, widen(tape, x)), addend);
    },
  };
}

function routed(prefix: string, config: KimiConfig, { rule, intermediate, latent }: ExpertsConfig): Piece<Projection> {
  const { hidden, epsilon } = config;
  const width = latent?.width ?? hidden;
  const mixture: Mixture = { prefix, rule, hidden, width, intermediate, tensors: { gate: 'w1', up: 'w3', down: 'w2' } };
  const down = latent && linear(`${prefix}routed_expert_down_proj`, width, hidden);
  const normed = latent?.normed ? norm(`${prefix}routed_expert_norm`, width, epsilon) : undefined;
  const up = latent && linear(`${prefix}routed_expert_up_proj`, hidden, width);
  return {
    ...allOf(down, { specs: mixtureSpecs(mixture), tapeFloats: mixtureTapeFloats(mixture) }, normed, up),
    build(parameters) {
      const experts = buildMixture(mixture, parameters, activation(config));
      if (!down) return (tape, x, addend) => experts(tape, x, x, addend);
      const [narrow, normalize] = [down.build(parameters), normed?.build(parameters)];
      const widen = parameters.projection(`${prefix}routed_expert_up_proj`);
      return (tape, x, addend) => {
        const sum = experts(tape, x, narrow(tape, x));
        return widen(tape, normalize?.(tape, sum) ?? sum, addend);
      };
    },
  };
}

/** `prefix` is the layer's. */
export function feedForward(prefix: string, config: KimiConfig, experts: ExpertsConfig | undefined): Piece<Projection> {
  if (!experts) return mlp(`${prefix}mlp.`, config, config.intermediate);
  const chosen = routed(`${prefix}block_sparse_moe.`, config, experts);
  if (experts.shared === 0) return chosen;
  // The shared experts are stored as one wider MLP.
  const shared = mlp(`${prefix}block_sparse_moe.shared_experts.`, config, experts.shared * experts.intermediate);
  return {
    ...allOf(chosen, shared),
    build(parameters) {
      const [few, all] = [chosen.build(parameters), shared.build(parameters)];
      return (tape, x, addend) => few(tape, x, all(tape, x, addend));
    },
  };
}
