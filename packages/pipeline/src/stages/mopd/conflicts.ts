import { type CommonSettings, hasTasks } from '../../settings/common.ts';
import { type Problem, problemAt } from '../../settings/problems.ts';
import type { MopdSettings } from './schema.ts';

export function* mopdConflicts(
  { teacher, teachers, from }: MopdSettings,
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
  if (!teachers) return;
  const trained = Object.entries(domains).flatMap(([name, domain]) => (hasTasks(domain, 'train') ? name : []));
  for (const name of trained.filter((each) => !Object.hasOwn(teachers, each))) {
    yield problemAt('mopd.teachers', `domains.${name} has train tasks and no teacher.`);
  }
  for (const name of Object.keys(teachers).filter((each) => !trained.includes(each))) {
    yield {
      path: ['mopd', 'teachers', name],
      message: `no domain of that name has train tasks (found: ${trained.join(', ')}).`,
    };
  }
}
