import { type CommonSettings, trainedDomains } from '../../settings/common.ts';
import { type Problem, problemAt } from '../../settings/problems.ts';
import type { MopdSettings } from './schema.ts';

export function* mopdConflicts(
  { teacher, teachers, from, sft: { trajectories } }: MopdSettings,
  hasRl: boolean,
  domains: CommonSettings['domains'],
): Generator<Problem> {
  if (!hasRl && !teacher && !teachers) yield problemAt('mopd', 'has no teacher. Add an rl stage, or set mopd.teacher.');
  if (hasRl && (teacher || teachers)) {
    yield problemAt(
      teacher ? 'mopd.teacher' : 'mopd.teachers',
      'the RL experts are the teachers. Remove this key, or rl.',
    );
  }
  if (teacher && teachers) yield problemAt('mopd.teachers', 'mopd.teacher covers every domain. Remove one of the two.');
  if (from === 'expert' && !hasRl)
    yield problemAt('mopd.from', 'there is no expert without rl. Name the start as model.');
  const trained = trainedDomains(domains);
  if (teachers) yield* oneForEach(trained, 'mopd.teachers', teachers, 'teacher');
  if (typeof trajectories !== 'number')
    yield* oneForEach(trained, 'mopd.sft.trajectories', trajectories, 'number here');
}

function* oneForEach(trained: readonly string[], key: string, byDomain: object, noun: string): Generator<Problem> {
  for (const name of trained.filter((each) => !Object.hasOwn(byDomain, each))) {
    yield problemAt(key, `domains.${name} has train tasks and no ${noun}.`);
  }
  for (const name of Object.keys(byDomain).filter((each) => !trained.includes(each))) {
    yield {
      path: [...key.split('.'), name],
      message: `no domain of that name has train tasks (found: ${trained.join(', ')}).`,
    };
  }
}
