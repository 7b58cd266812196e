import { at, createRandom, deriveSeed, endlessly, onDemand } from '@temperkit/core';
import { drawEffort } from '@temperkit/mopd';
import { total } from '../estimate/workload.ts';
import type { Domain } from '../inputs/domain.ts';
import type { Inputs } from '../inputs/inputs.ts';
import { checksOnly } from '../judge/domain-judge.ts';
import { studentEfforts } from '../recipe/efforts.ts';
import { modelAt } from '../recipe/schema.ts';
import { isMostlyLost, watchGrading } from '../rollouts/grading.ts';
import type { Assignment } from '../rollouts/rounds.ts';
import { roundsFor } from '../spread/rounds.ts';
import type { RunContext, Stage } from '../training/stage.ts';
import type { ExpertStage } from './expert.ts';
import { keyed, modelSettings, rolloutSettings } from './settings.ts';
import { type Mopd, type Teacher, teach } from './teaching.ts';

export const MOPD_STAGE = 'mopd';

/** On-policy distillation: the student samples, and the teacher for that domain and effort scores every token. */
export function distillStage(inputs: Inputs, mopd: Mopd, experts: readonly ExpertStage[], from: string | null): Stage {
  const { recipe, format } = inputs;
  const { steps, teacher: _teacher, sft: _sft, loadTeachers, groups, groupSize, ...training } = mopd;
  const rollouts = {
    ...recipe.rollouts,
    groups: groups ?? recipe.rollouts.groups,
    groupSize: groupSize ?? recipe.rollouts.groupSize,
  };
  const sets = inputs.domains.flatMap((domain) =>
    domain.train ? [{ domain: checksOnly(domain), set: domain.train }] : [],
  );
  const seed = deriveSeed(recipe.seed, MOPD_STAGE);

  /** Domains take turns, whatever their sizes. */
  function* assignments(): Generator<Assignment> {
    const streams = sets.map(({ domain, set }) => ({
      domain,
      tasks: endlessly(set.tasks, deriveSeed(seed, domain.name)),
    }));
    const efforts = studentEfforts(recipe);
    const random = createRandom(deriveSeed(seed, 'efforts'));
    for (let turn = 0; ; turn++) {
      const { domain, tasks } = at(streams, turn % streams.length);
      const { value: task } = tasks.next();
      if (task) yield { domain, task, effort: efforts.length > 0 ? drawEffort(efforts, random) : null };
    }
  }

  const teachersFor = ({ runtime, folder }: RunContext): Teacher[] =>
    mopd.teacher
      ? [{ model: onDemand(runtime, { base: mopd.teacher }) }]
      : experts.map(({ id, domain, effort }) => ({
          domain: domain.name,
          effort,
          model: onDemand(runtime, modelAt(recipe, folder.locate(folder.resultOf(id)))),
        }));

  return {
    id: MOPD_STAGE,
    name: 'student',
    from,
    steps,
    stepsKey: 'mopd.steps',
    optimizer: mopd,
    settings: {
      ...modelSettings(inputs),
      'mopd.teacher': inputs.teacher && { content: inputs.teacher.fingerprint },
      'the list of experts': experts.map(({ name }) => name),
      'the stage before it, which mopd.sft.steps decides,': from,
      ...keyed('mopd', { ...training, groups, groupSize }),
      ...rolloutSettings(rollouts),
      'the list of domains': sets.map(({ domain }) => domain.name),
      ...Object.fromEntries(sets.map(({ domain, set }) => [`domains.${domain.name}.train`, { content: set.digest }])),
      // An agent's environment and harness decide what it reads, and not only its reward.
      ...Object.assign(
        {},
        ...sets.map(({ domain }) => domain.agent && keyed(`domains.${domain.name}`, domain.grading)),
      ),
    },
    workload(assumed) {
      const { groupSize } = rollouts;
      const tasks = rollouts.groups / sets.length;
      const shares = sets.map(({ domain, set }) => {
        const attempts = assumed.attemptsIn(domain);
        const own = total([attempts.sampling(set, { tasks, samples: groupSize, atOnce: Math.ceil(tasks) })]);
        const { sampleTokens, scoreTokens: read } = own;
        // The domains decode side by side, and a teacher reads all that the student does.
        const passes = own.passes / sets.length;
        return {
          sampleTokens,
          passes,
          trainTokens: sampleTokens,
          contextTokens: read,
          scoreTokens: 2 * read + sampleTokens,
        };
      });
      const teachers = Math.max(experts.length, 1);
      const opens = loadTeachers === 'in-turn' && teachers > 1 ? steps * teachers : teachers;
      return total([total(shares, steps), { updates: steps, opens }]);
    },
    async prepare(run) {
      const teachers = teachersFor(run);
      return {
        rows(sampler, restore) {
          const rounds = roundsFor(run.spread, {
            sampler,
            format,
            assignments: assignments(),
            rollouts,
            seed,
            restore,
            signal: run.signal,
            folder: run.folder,
          });
          const lost = new Map<Domain, boolean[]>();
          return {
            ...rounds,
            async next() {
              const { groups, metrics } = await rounds.next();
              for (const { domain, ...group } of groups) {
                lost.set(domain, watchGrading(domain, lost.get(domain) ?? [], [isMostlyLost(group)]));
              }
              const batch = await teach(groups, teachers, mopd, rollouts);
              return { ...batch, metrics: { ...batch.metrics, ...metrics } };
            },
          };
        },
        close: async () => void (await Promise.all(teachers.map(({ model }) => model.close()))),
      };
    },
  };
}
