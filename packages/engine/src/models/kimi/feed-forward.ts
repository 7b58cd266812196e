/** A layer's MLP, or its routed and shared experts. In K3's LatentMoE the routed ones work in a narrower width. */
import type { Projection } from '../architecture.ts';
import { type Mixture, mixtureLayer, routedExperts } from '../kit/mixture.ts';
import { mlp, sideBySide, swiglu } from '../kit/mlp.ts';
import { allOf, linear, norm, type Piece, type RowMap } from '../kit/pieces.ts';
import type { ExpertsConfig, KimiConfig } from './config.ts';

const activationOf = ({ situ }: KimiConfig): RowMap =>
  situ ? (tape, gateUp) => tape.record(tape.ops.gates.situ(gateUp, situ), gateUp) : swiglu;

function routed(prefix: string, config: KimiConfig, { rule, intermediate, latent }: ExpertsConfig): Piece<Projection> {
  const { hidden } = config;
  const tensors = { gate: 'w1', up: 'w3', down: 'w2' };
  const mixture: Mixture = { rule, hidden, intermediate, tensors, activation: activationOf(config) };
  if (!latent) return routedExperts(prefix, mixture);
  const { width } = latent;
  const down = linear(`${prefix}routed_expert_down_proj`, width, hidden);
  const experts = mixtureLayer(prefix, mixture, width);
  const normed = latent.normed ? norm(`${prefix}routed_expert_norm`, width, config.norm) : undefined;
  const up = linear(`${prefix}routed_expert_up_proj`, hidden, width);
  return {
    ...allOf(down, experts, normed, up),
    build(parameters) {
      const [narrow, mix] = [down.build(parameters), experts.build(parameters)];
      const [normalize, widen] = [normed?.build(parameters), up.build(parameters)];
      return (tape, x, addend) => {
        const sum = mix(tape, x, narrow(tape, x));
        return widen(tape, normalize?.(tape, sum) ?? sum, addend);
      };
    },
  };
}

/** `prefix` is the layer's. */
export function feedForward(prefix: string, config: KimiConfig, experts: ExpertsConfig | undefined): Piece<Projection> {
  const shape = { ...config, activation: activationOf(config) };
  if (!experts) return mlp(`${prefix}mlp.`, shape);
  const chosen = routed(`${prefix}block_sparse_moe.`, config, experts);
  if (experts.shared === 0) return chosen;
  // The shared experts are stored as one wider MLP.
  const intermediate = experts.shared * experts.intermediate;
  return sideBySide(chosen, mlp(`${prefix}block_sparse_moe.shared_experts.`, { ...shape, intermediate }));
}
