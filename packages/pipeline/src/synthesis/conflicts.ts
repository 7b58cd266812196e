import { hint, type Problem } from '../recipe/problems.ts';
import { type DomainSettings, hasTasks, type Recipe } from '../recipe/schema.ts';

const canBeSampled = (domain: DomainSettings): boolean =>
  hasTasks(domain, 'train') && Boolean(domain.verifier ?? domain.reward ?? domain.environment ?? domain.judge);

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
    yield { path: ['synthesize'], message: 'needs tasks. Add a domain with a train file, and something to grade it.' };
  }
  for (const [index, name] of names.entries()) {
    const [path, domain] = [['synthesize', 'domains', index], Object.hasOwn(domains, name) && domains[name]];
    if (!domain) yield { path, message: `there is no such domain. ${hint(name, Object.keys(domains), 'There are')}` };
    else if (!canBeSampled(domain)) yield { path, message: `${name} needs train tasks, and something to grade them.` };
  }
}
