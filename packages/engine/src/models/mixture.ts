/** A layer of routed experts: a router, and gated MLPs of which each token goes through a few. */
import { InputError } from '@temperkit/core';
import type { RoutingRule } from '../ops/expert-ops.ts';
import type { Activation } from '../ops/ops.ts';
import type { Tape } from '../tape.ts';
import type { ParameterSpec, Parameters, Part } from './architecture.ts';

export interface Mixture {
  /** Of the layer's tensors, with its last dot. */
  prefix: string;
  rule: RoutingRule;
  /** The width of what the router reads. */
  hidden: number;
  /** The width of what the experts read and write: `hidden`, or a latent one. */
  width: number;
  intermediate: number;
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

const namesOf = ({ prefix }: Mixture): Record<'router' | 'bias' | 'gateUp' | 'down', string> => ({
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
  if (chosen > experts) refuse(`a token is to go to ${chosen} experts, but there are ${experts}`);
  if (experts % groups !== 0) refuse(`${experts} experts do not make ${groups} equal groups`);
  if (chosenGroups > groups) refuse(`a token is to choose ${chosenGroups} groups of experts, but there are ${groups}`);
  if (chosenGroups < groups && experts < 2 * groups) refuse('a group needs at least two experts');
  const open = (experts / groups) * chosenGroups;
  if (chosen > open) refuse(`a token is to go to ${chosen} experts, but its chosen groups hold ${open}`);
}

export function mixtureSpecs(mixture: Mixture): ParameterSpec[] {
  const { prefix, rule, hidden, width, intermediate, tensors } = mixture;
  const { experts, chosen } = rule;
  const names = namesOf(mixture);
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

/** What one token costs on the tape. */
export function mixtureTapeFloats({ rule, width, intermediate }: Mixture): number {
  return rule.experts + rule.chosen * (1 + 3 * intermediate + width) + width;
}

/** `activate` turns rows of gates, then ups, into rows half as wide. */
export function buildMixture(
  mixture: Mixture,
  { weight, projection, onRoute }: Parameters,
  activate: (tape: Tape, gateUp: Activation) => Activation,
): MixtureLayer {
  const { rule } = mixture;
  const names = namesOf(mixture);
  const [router, widen, narrow] = [projection(names.router), projection(names.gateUp), projection(names.down)];
  const bias = rule.scoring === 'sigmoid' ? weight(names.bias) : undefined;
  return (tape, routerInput, expertInput, addend) => {
    const logits = router(tape, routerInput);
    const routed = tape.ops.experts.route(logits, rule, bias);
    const weights = tape.record(routed, logits);
    if (bias) onRoute?.(bias, logits, routed.assignment);
    const gateUp = widen(tape, expertInput, undefined, routed.assignment);
    const slots = narrow(tape, activate(tape, gateUp), undefined, routed.assignment);
    const sum = tape.ops.experts.combine(slots, weights, addend);
    return addend ? tape.record(sum, slots, weights, addend) : tape.record(sum, slots, weights);
  };
}
