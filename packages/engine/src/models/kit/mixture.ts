/** A layer of routed experts: a router, and gated MLPs of which each token goes through a few. */
import { InputError } from '@temperkit/core';
import type { RoutingRule } from '../../ops/expert-ops.ts';
import type { Activation } from '../../ops/ops.ts';
import type { Tape } from '../../tape.ts';
import type { ParameterSpec, Part, Projection } from '../architecture.ts';
import { swiglu } from './mlp.ts';
import type { Piece, RowMap } from './pieces.ts';

export interface Mixture {
  rule: RoutingRule;
  hidden: number;
  intermediate: number;
  /** Default `swiglu`. */
  activation?: RowMap;
  /** What a file calls each expert's matrices, or else its router and the two tensors that hold every expert. */
  tensors: Record<'gate' | 'up' | 'down', string> | Record<'router' | 'gateUp' | 'down', string>;
}

/** Σ weightᵢ × expertᵢ(expertInput) + addend */
export type MixtureLayer = (
  tape: Tape,
  routerInput: Activation,
  expertInput: Activation,
  addend?: Activation,
) => Activation;

const namesOf = (prefix: string): Record<'router' | 'bias' | 'gateUp' | 'down', string> => ({
  router: `${prefix}gate`,
  bias: `${prefix}gate.e_score_correction_bias`,
  gateUp: `${prefix}experts.gate_up_proj`,
  down: `${prefix}experts.down_proj`,
});

/** Throws unless tokens can be routed so. `place` names the config in errors. */
export function checkRule({ experts, chosen, groups, chosenGroups }: RoutingRule, place: string): void {
  const refuse = (problem: string): never => {
    throw new InputError(`${place}: ${problem}.`);
  };
  if (chosen < 1 || chosen > experts) refuse(`a token is to go to ${chosen} experts, but there are ${experts}`);
  if (experts % groups !== 0) refuse(`${experts} experts do not make ${groups} equal groups`);
  if (chosenGroups > groups) refuse(`a token is to choose ${chosenGroups} groups of experts, but there are ${groups}`);
  if (chosenGroups < groups && experts < 2 * groups) refuse('a group needs at least two experts');
  const open = (experts / groups) * chosenGroups;
  if (chosen > open) refuse(`a token is to go to ${chosen} experts, but its chosen groups hold ${open}`);
}

/** The usual routing: the best experts under a softmax. */
export function softmaxRule(given: Pick<RoutingRule, 'experts' | 'chosen' | 'normalize'>, place: string): RoutingRule {
  const rule = { ...given, scoring: 'softmax', scale: 1, groups: 1, chosenGroups: 1 } as const;
  checkRule(rule, `${place}: num_experts_per_tok`);
  return rule;
}

function specsOf(prefix: string, { rule, hidden, intermediate, tensors }: Mixture, width: number): ParameterSpec[] {
  const { experts, chosen } = rule;
  const names = namesOf(prefix);
  const stack = (name: string, columns: number, parts: Part[]): ParameterSpec => ({
    name,
    role: 'projection',
    experts,
    chosen,
    columns,
    parts,
  });
  const oneByOne = (matrices: string[], rows: number): Part[] =>
    Array.from({ length: experts }, (_, expert) =>
      matrices.map((matrix) => ({ tensor: `${prefix}experts.${expert}.${matrix}.weight`, rows })),
    ).flat();
  const together = (name: string, rows: number, columns: number): Part[] => [
    { tensor: `${prefix}${name}.weight`, rows: experts * rows, shape: [experts, rows, columns] },
  ];
  const [router, gateUp, down] =
    'router' in tensors
      ? [
          prefix + tensors.router,
          together(tensors.gateUp, 2 * intermediate, width),
          together(tensors.down, width, intermediate),
        ]
      : [names.router, oneByOne([tensors.gate, tensors.up], intermediate), oneByOne([tensors.down], width)];
  const bias: ParameterSpec = {
    name: names.bias,
    role: 'routing-bias',
    columns: 1,
    parts: [{ tensor: names.bias, rows: experts }],
  };
  return [
    {
      name: names.router,
      role: 'router',
      columns: hidden,
      parts: [{ tensor: `${router}.weight`, rows: experts }],
    },
    ...(rule.scoring === 'sigmoid' ? [bias] : []),
    stack(names.gateUp, width, gateUp),
    stack(names.down, intermediate, down),
  ];
}

/** `width` is that of what the experts read and write. The router reads `hidden`. */
export function mixtureLayer(prefix: string, mixture: Mixture, width: number): Piece<MixtureLayer> {
  const { rule, intermediate, activation = swiglu } = mixture;
  const names = namesOf(prefix);
  return {
    specs: specsOf(prefix, mixture, width),
    tapeFloats: rule.experts + rule.chosen * (1 + 3 * intermediate + width) + width,
    build({ weight, projection, onRoute }) {
      const [router, widen, narrow] = [projection(names.router), projection(names.gateUp), projection(names.down)];
      const bias = rule.scoring === 'sigmoid' ? weight(names.bias) : undefined;
      return (tape, routerInput, expertInput, addend) => {
        const logits = router(tape, routerInput);
        const routed = tape.ops.experts.route(logits, rule, bias);
        const weights = tape.record(routed, logits);
        if (bias) onRoute?.(bias, logits, routed.assignment);
        const gateUp = widen(tape, expertInput, undefined, routed.assignment);
        const slots = narrow(tape, activation(tape, gateUp), undefined, routed.assignment);
        const sum = tape.ops.experts.combine(slots, weights, addend);
        return addend ? tape.record(sum, slots, weights, addend) : tape.record(sum, slots, weights);
      };
    },
  };
}

/** Experts that read what the router reads. */
export function routedExperts(prefix: string, mixture: Mixture): Piece<Projection> {
  const experts = mixtureLayer(prefix, mixture, mixture.hidden);
  return {
    ...experts,
    build(parameters) {
      const mix = experts.build(parameters);
      return (tape, x, addend) => mix(tape, x, x, addend);
    },
  };
}
