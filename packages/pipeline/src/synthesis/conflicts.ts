import { isLent } from '../judge/conflicts.ts';
import { hint, type Problem } from '../recipe/problems.ts';
import { type DomainSettings, hasTasks, type Recipe } from '../recipe/schema.ts';

/** A recipe's judge ranks attempts and verifies none. Left out of a domain that relies on it, all would pass. */
function canBeSampled(domain: DomainSettings): boolean {
  const { verifier, reward, environment, judge } = domain;
  const needsRanking = isLent(domain) && judge?.grader === undefined;
  return hasTasks(domain, 'train') && Boolean(verifier ?? reward ?? environment) && !needsRanking;
}

const NEEDS = 'train tasks, and a verifier, reward or environment that needs no tournament';

/** The names of the domains whose train tasks are sampled. */
export function sampledDomains({ synthesize, domains }: Recipe): string[] {
  if (!synthesize) return [];
  return synthesize.domains ?? Object.entries(domains).flatMap(([name, domain]) => (canBeSampled(domain) ? name : []));
}

export function* synthesisConflicts(recipe: Recipe): Generator<Problem> {
  const { synthesize, sft, domains } = recipe;
  if (!synthesize) {
    if (sft && !sft.data) yield { path: ['sft', 'data'], message: 'this key is required.' };
    return;
  }
  if (!sft) yield { path: ['synthesize'], message: 'writes rows for SFT, and the recipe has none. Add sft: {}.' };
  const names = sampledDomains(recipe);
  if (names.length === 0) {
    yield { path: ['synthesize'], message: `needs a domain with ${NEEDS}.` };
  }
  for (const [index, name] of names.entries()) {
    const [path, domain] = [['synthesize', 'domains', index], Object.hasOwn(domains, name) && domains[name]];
    if (!domain) yield { path, message: `there is no such domain. ${hint(name, Object.keys(domains), 'There are')}` };
    else if (!canBeSampled(domain)) yield { path, message: `${name} needs ${NEEDS}.` };
  }
}
