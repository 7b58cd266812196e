import { at, createRandom, deriveSeed, endlessly, onDemand } from '@temperkit/core';
import { drawEffort } from '@temperkit/mopd';
import type { Assignment } from '@temperkit/rollouts';
import { type RunContext, resultOf } from '@temperkit/trainer';
import { checksOnly } from '../../judge/domain-judge.ts';
import type { ExpertStage } from '../rl/stage.ts';
import { roundsOf } from '../shared/sampling.ts';
import { type Inputs, keyed, type RecipeStage, recipeStage, rolloutSettings } from '../shared/stage.ts';
import { total } from '../shared/workload.ts';
import { distillRows, type Teacher } from './rows.ts';
import type { MopdSettings } from './schema.ts';
import { requireReadable, teacherSettings } from './teacher.ts';
import { warmUpStage } from './warm-up.ts';

const MOPD_STAGE = 'mopd';

/** The SFT warm-up, if there is one, and then distillation. */
export async function mopdStages(
  inputs: Inputs,
  mopd: MopdSettings,
  experts: readonly ExpertStage[],
  start: string | null,
): Promise<RecipeStage[]> {
  for (const teacher of inputs.teachers) await requireReadable(inputs, teacher);
  const from = mopd.from === 'expert' ? at(experts, 0).id : start;
  const warmUp = !mopd.teacher && mopd.sft.steps > 0 ? [warmUpStage(inputs, mopd, experts, from)] : [];
  return [...warmUp, distillStage(inputs, mopd, experts, warmUp[0]?.id ?? from)];
}

/** On-policy distillation: the student samples, and the teacher for that domain and effort scores every token. */
function distillStage(
  inputs: Inputs,
  mopd: MopdSettings,
  experts: readonly ExpertStage[],
  from: string | null,
): RecipeStage {
  const { recipe, efforts, teachers: given } = inputs;
  const {
    steps,
    teacher: _teacher,
    teachers: _teachers,
    from: _from,
    sft: _sft,
    validationTasks: _validationTasks,
    loadTeachers,
    groups,
    groupSize,
    ...training
  } = mopd;
  const rollouts = {
    ...recipe.rollouts,
    groups: groups ?? recipe.rollouts.groups,
    groupSize: groupSize ?? recipe.rollouts.groupSize,
  };
  const sets = inputs.domains.flatMap((domain) =>
    domain.train ? [{ domain: checksOnly(domain), set: domain.train }] : [],
  );
  const seed = deriveSeed(recipe.seed, MOPD_STAGE);

  // A given teacher also answers prompts that state no effort.
  const asked = given.length > 0 ? [null, ...efforts] : efforts;
  const withoutEfforts = given.flatMap(({ domain, efforts }) => (domain && efforts.length === 0 ? domain : []));

  /** Domains take turns, whatever their sizes. */
  function* assignments(): Generator<Assignment> {
    const streams = sets.map(({ domain, set }) => ({
      domain,
      tasks: endlessly(set.tasks, deriveSeed(seed, domain.name)),
    }));
    const random = createRandom(deriveSeed(seed, 'efforts'));
    for (let turn = 0; ; turn++) {
      const { domain, tasks } = at(streams, turn % streams.length);
      const { value: task } = tasks.next();
      if (task) yield { domain, task, effort: efforts.length > 0 ? drawEffort(asked, random) : null };
    }
  }

  const teachersFor = (run: RunContext): Teacher[] =>
    given.length > 0
      ? given.map(({ base, quantize, domain, efforts }) => ({
          domain,
          follows: efforts,
          model: onDemand(run.runtime, { base, quantize }),
        }))
      : experts.map(({ id, domain, effort }) => ({
          domain: domain.name,
          effort,
          model: onDemand(run.runtime, resultOf(run, id).model),
        }));

  return recipeStage(inputs, {
    id: MOPD_STAGE,
    kind: 'mopd',
    needs: experts.map(({ id }) => id),
    name: 'student',
    from,
    steps,
    stepsKey: 'mopd.steps',
    optimizer: mopd,
    settings: {
      ...teacherSettings(given),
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
    evaluated: { model: 'student', ...(efforts.length > 0 && { efforts, withoutEfforts, prompted: true }) },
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
      const teachers = experts.length + given.length;
      const opens = loadTeachers === 'in-turn' && teachers > 1 ? steps * teachers : teachers;
      return total([total(shares, steps), { updates: steps, opens }]);
    },
    async prepare(run) {
      const teachers = teachersFor(run);
      return {
        rows(sampler, restore) {
          const own = { sampler, assignments: assignments(), seed, restore, allowUngraded: true };
          const rounds = roundsOf(inputs, run, { ...rollouts, ...own });
          return { ...rounds, next: async () => distillRows(await rounds.next(), teachers, mopd, rollouts) };
        },
        close: async () => void (await Promise.all(teachers.map(({ model }) => model.close()))),
      };
    },
  });
}
