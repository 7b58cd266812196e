import type { Inputs } from '../inputs/inputs.ts';
import type { Settings } from '../training/stage.ts';

/** A recipe section's values by their full keys. */
export function keyed(prefix: string, section: object): Settings {
  return Object.fromEntries(Object.entries(section).map(([key, value]) => [`${prefix}.${key}`, value]));
}

/** What every stage depends on. */
export function modelSettings({ recipe, info, format, template }: Inputs): Settings {
  return {
    'model.base': { content: [info.fingerprint, format.fingerprint] },
    'model.template': template && { content: template },
    ...keyed('model.templateVariables', recipe.model.templateVariables ?? {}),
    'model.lora': recipe.model.lora,
    'model.qat': recipe.model.qat,
    seed: recipe.seed,
    sft: recipe.sft ? 'present' : undefined,
  };
}

/** What QAT adds to the key of a stored result. Nothing where it is not set, so that such keys do not depend on it. */
export const qatKey = ({ model: { qat } }: Inputs['recipe']): unknown[] => (qat === undefined ? [] : [qat]);

/** Identifies the model at some saved weights, for the store of its measurements. */
export function identityOf({ recipe, info }: Inputs, weights: unknown): unknown[] {
  return [info.fingerprint, weights, ...qatKey(recipe)];
}

/** The limit on prompts is left out: if it drops other tasks, their digest shows it. */
export function rolloutSettings({ maxPromptTokens: _, cache, ...rollouts }: Inputs['recipe']['rollouts']): Settings {
  // A saved stage that names no `cache` recomputes.
  return keyed('rollouts', { ...rollouts, ...(cache === 'keep' && { cache }) });
}
