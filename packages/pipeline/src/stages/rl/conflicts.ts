import { EFFORTS } from '@temperkit/core';
import type { CommonSettings, DomainSettings } from '../../settings/common.ts';
import { type Problem, problemAt } from '../../settings/problems.ts';
import { effortsIn, expertChain } from './efforts.ts';
import type { RlSettings } from './schema.ts';

export function* rlConflicts(rl: RlSettings, { domains, rollouts }: CommonSettings): Generator<Problem> {
  if (rollouts.groupSize < 2) {
    yield problemAt('rollouts.groupSize', 'RL compares attempts within a group, so it needs 2 or more.');
  }
  if (rl.efforts && effortsIn(rl).length === 0) {
    yield problemAt('rl.efforts', 'name at least one of max, high and low, or remove the key.');
  }
  for (const [name, domain] of Object.entries(domains)) {
    for (const effort of EFFORTS.filter((effort) => domain.multipliers?.[effort] && !rl.efforts?.[effort])) {
      yield problemAt(`domains.${name}.multipliers.${effort}`, `rl.efforts has no ${effort} expert.`);
    }
    yield* chainConflicts(rl, name, domain);
  }
}

function* chainConflicts(rl: RlSettings, name: string, domain: DomainSettings): Generator<Problem> {
  let ceiling = Number.POSITIVE_INFINITY;
  for (const { effort, multiplier } of expertChain(rl, domain)) {
    if (!effort) continue;
    const overridden = domain.multipliers?.[effort] !== undefined;
    const key = overridden ? `domains.${name}.multipliers.${effort}` : `rl.efforts.${effort}.multiplier`;
    const target = multiplier?.target ?? Number.POSITIVE_INFINITY;
    if (target > ceiling) {
      yield problemAt(key, `a lower effort cannot have a looser limit than the one before it (${ceiling}).`);
    } else if (multiplier && multiplier.start < target) {
      yield problemAt(`rl.efforts.${effort}.startMultiplier`, `must be at least the target multiplier (${target}).`);
    }
    ceiling = target;
  }
}
