import type { Span, Trajectory } from '@temperkit/core';
import { anySignal } from '@temperkit/core/node';
import { type Domain, drawHarness } from '../attempts/domain.ts';
import { type Graded, isMostlyLost, isUngraded, watchGrading } from '../groups/grade.ts';
import { type GradedGroup, metricsOf } from '../groups/metrics.ts';
import { localPool } from './local.ts';
import { workerPool } from './on-workers.ts';
import type { GroupPool, RoundsOptions } from './pool.ts';

export interface Rounds extends Omit<GroupPool, 'next'> {
  /** Runs a round, and returns the groups that it completed, graded. */
  next(): Promise<{ groups: GradedGroup[]; metrics: Record<string, number> }>;
}

/** Training's rollouts, here or on workers. A snapshot of either resumes as either. */
export function startRounds(options: RoundsOptions): Rounds {
  const { lambda = 1, seed = 0, workers, allowUngraded } = options;
  const controller = new AbortController();
  const signal = anySignal(controller.signal, options.signal);
  const settings = { ...options, lambda, seed, signal, stop: (reason: unknown) => controller.abort(reason) };
  const pool = workers ? workerPool(workers, settings) : localPool(settings);
  // For each of a domain's latest groups, whether it failed. It is not saved, so a mended grader gets a fresh start.
  const recent = new Map<Domain, boolean[]>();
  const hasFailed = (group: Graded): boolean => isMostlyLost(group) || (!allowUngraded && isUngraded(group.attempts));

  return {
    snapshot: pool.snapshot,
    settle: pool.settle,
    close() {
      controller.abort();
      return pool.close();
    },
    async next() {
      const { complete, metrics } = await pool.next();
      const groups = await Promise.all(
        complete.map(async ({ assignment, index, graded }) => {
          return {
            ...assignment,
            ...(await graded),
            index,
            harness: drawHarness(assignment.domain.agent, seed, index),
          };
        }),
      );
      for (const domain of new Set(groups.map((group) => group.domain))) {
        const failed = groups.filter((group) => group.domain === domain).map(hasFailed);
        recent.set(domain, watchGrading(domain, recent.get(domain) ?? [], failed));
      }
      return { groups, metrics: { ...metricsOf(groups), groups: groups.length, ...metrics } };
    },
  };
}

/** Which weights and caches sampled a span. Beside its row, this lets a trainer compare them with its own. */
export function provenanceOf(span: Span, { spans }: Trajectory, cache: RoundsOptions['cache'] = 'keep') {
  const firstVersion = Math.min(...spans.flatMap(({ versions }) => versions[0] ?? []));
  return { versions: span.versions, keptCacheSince: cache === 'keep' ? firstVersion : undefined };
}
