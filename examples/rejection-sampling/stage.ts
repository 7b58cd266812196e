/** Rejection sampling: each step samples fresh groups, and imitates each group's shortest correct attempt. */
import { endlessly } from '@temperkit/core';
import type { StageContext } from '@temperkit/pipeline';
import { sftRow } from '@temperkit/rl';
import { type GradedAttempt, logLineOf, startRounds } from '@temperkit/rollouts';
import { trainingStage } from '@temperkit/trainer';

export default function rejectionSampling({ recipe, format, domains, previous, options }: StageContext) {
  const { steps = 20, learningRate = 2e-5, minReward = 1 } = options as Record<string, number>;
  const { rollouts, seed } = recipe;
  const assigned = domains.flatMap(({ domain, tasks }) => tasks.map((task) => ({ domain, task })));
  const isGood = ({ reward, trajectory }: GradedAttempt) =>
    reward !== null && reward >= minReward && trajectory.stopReason === 'stop';

  return trainingStage({
    id: 'rejection-sampling',
    from: previous,
    steps,
    optimizer: { learningRate },
    rows(sampler, restore, { signal, folder }) {
      const assignments = endlessly(assigned, seed);
      const rounds = startRounds({
        ...rollouts,
        sampler,
        format,
        assignments,
        seed,
        restore,
        signal,
        files: folder.attempts,
      });
      return {
        ...rounds,
        async next() {
          const { groups, metrics } = await rounds.next();
          const good = groups.map(({ attempts }) => attempts.filter(isGood).sort((a, b) => a.used - b.used));
          const accepted = good.flatMap((attempts) => attempts.slice(0, 1));
          return {
            rows: accepted.flatMap(({ trajectory }) => trajectory.spans.map(sftRow)),
            metrics: { ...metrics, acceptedShare: accepted.length / groups.length },
            groups: groups.map(logLineOf),
          };
        },
      };
    },
  });
}
