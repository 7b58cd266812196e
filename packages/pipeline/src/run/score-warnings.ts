/** Warnings of what would make a run's scores mean less than they seem to. */

import { choiceWarnings } from '../domains/choices.ts';
import type { RecipeDomain } from '../domains/domain.ts';
import type { Recipe } from '../recipe/schema.ts';

export function* scoreWarnings(domains: readonly RecipeDomain[], recipe: Recipe): Generator<string> {
  const { split } = recipe.eval;
  if (split !== 'none' && domains.length === 0 && !recipe.sft?.validation && !recipe.dpo?.validation) {
    yield `There is nothing to evaluate. Add a domain with a ${split} file, hold rows out with sft.validation, or set eval.split to none.`;
  }
  for (const domain of domains) {
    const { name, settings, train, validation, test, clusterOf } = domain;
    if (split !== 'none' && !domain[split]) {
      yield `There is nothing to evaluate in domains.${name}. Give it a ${split} file or holdOut: { ${split}: 0.1 }, or set eval.split to none.`;
    }
    if (recipe.rl && train && !validation) {
      yield `domains.${name} has no validation tasks, so each expert is its last checkpoint, even one that has collapsed.`;
    }
    for (const set of [train, validation, test]) if (set) yield* choiceWarnings(settings.verifier, set);
    const clusters = new Set(test?.tasks.map(clusterOf)).size;
    if (test && clusters < 10)
      yield `${test.report.key}: intervals over only ${clusters} clusters are too narrow to trust.`;
  }
}
