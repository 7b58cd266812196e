import { draftStage } from '../draft/stage.ts';
import type { RunState } from '../folder/state.ts';
import type { Inputs } from '../inputs/inputs.ts';
import type { ExpertSummary } from '../summary.ts';
import type { Stage } from '../training/stage.ts';
import { distillStage } from './distill.ts';
import { type ExpertStage, expertStages } from './expert.ts';
import { primingStage } from './priming.ts';
import { coldStartOf, sftStage } from './sft.ts';

export function expertsOf(inputs: Inputs): ExpertStage[] {
  const { rl } = inputs.recipe;
  return inputs.domains.flatMap((domain) =>
    rl && domain.train ? expertStages({ inputs, rl, domain, train: domain.train }) : [],
  );
}

/** The stages that train the model itself. */
function modelStages(inputs: Inputs): Stage[] {
  const { sft, mopd } = inputs.recipe;
  const experts = expertsOf(inputs);
  const stages: Stage[] = [...(sft ? [sftStage(inputs, sft)] : []), ...experts];
  if (!mopd) return stages;
  const priming = experts.length > 0 && mopd.sft.steps > 0 ? primingStage(inputs, mopd.sft, experts) : undefined;
  if (priming) stages.push(priming);
  return [...stages, distillStage(inputs, mopd, experts, priming?.id ?? coldStartOf(inputs.recipe))];
}

/** A recipe's stages, in the order that they run. */
export function stagesOf(inputs: Inputs): Stage[] {
  const stages = modelStages(inputs);
  const { draft } = inputs.recipe;
  if (!draft || !inputs.draft) return stages;
  return [...stages, draftStage(inputs, draft, inputs.draft, { stages, final: (state) => finalStage(inputs, state) })];
}

/** The stage that ends in the run's final model. There is none in a recipe that trains only a draft. */
export function finalStage(inputs: Inputs, state: Pick<RunState, 'stages'>): Stage | undefined {
  const stages = modelStages(inputs);
  const chosen = inputs.recipe.mopd ? undefined : rankExperts(expertsOf(inputs), state).find(({ chosen }) => chosen);
  return stages.find(({ name }) => name === chosen?.name) ?? stages.at(-1);
}

/** Marks the expert with the best validation score in each domain. A tie, or no validation, goes to the higher effort. */
export function rankExperts(experts: readonly ExpertStage[], state: Pick<RunState, 'stages'>): ExpertSummary[] {
  const all = experts.map(({ id, name, domain, effort }) => {
    return { name, domain: domain.name, effort, validation: state.stages[id]?.selection?.best };
  });
  const ranked = all.toSorted((a, b) => (b.validation?.score ?? 0) - (a.validation?.score ?? 0));
  return all.map((expert) => ({ ...expert, chosen: expert === ranked.find(({ domain }) => domain === expert.domain) }));
}
