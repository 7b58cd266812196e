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
    seed: recipe.seed,
    sft: recipe.sft ? 'present' : undefined,
  };
}

/** The limit on prompts is left out: if it drops other tasks, their digest shows it. */
export function rolloutSettings({ maxPromptTokens: _, ...rollouts }: Inputs['recipe']['rollouts']): Settings {
  return keyed('rollouts', rollouts);
}
