/** Gives the domains' judges what only a run has: a folder, and a cold start. */

import { setMaxListeners } from 'node:events';
import {
  allOnceEnded,
  type CheckpointRef,
  deriveSeed,
  type ModelOnDemand,
  onDemand,
  type Runtime,
  type Sampler,
  type Task,
} from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import type { Emit } from '../events.ts';
import type { RunFolder } from '../folder/run-folder.ts';
import type { Domain } from '../inputs/domain.ts';
import type { Inputs } from '../inputs/inputs.ts';
import { modelAt, type Recipe } from '../recipe/schema.ts';
import { runAttempt } from '../rollouts/attempt.ts';
import { identityOf } from '../stages/settings.ts';
import { coldStartOf } from '../stages/sft.ts';
import type { JudgeUsage } from '../summary.ts';
import { openBench } from './bench.ts';
import type { DomainJudge } from './domain-judge.ts';
import type { Bench } from './panel.ts';

export const BASELINE_SAMPLES = 4;

export interface SessionOptions {
  runtime: Runtime;
  /** The run folder. Without one nothing is kept. */
  directory?: string;
  /** Hears of what goes amiss in training. */
  emit?: Emit;
  /** Called once a judge is needed. `identity` changes with the weights. */
  coldStart(): { checkpoint: CheckpointRef | undefined; identity: unknown };
}

export interface JudgeSession {
  /** Measures the judges that have labelled pairs, and gives what each has used. */
  account(signal: AbortSignal | undefined): Promise<JudgeUsage[]>;
  /** Ends the calls under way, and saves the accounts. */
  close(): Promise<void>;
}

/** A cold start that is trained again keeps its checkpoint's name, so it is known by how it was trained. */
export function coldStartIn(folder: RunFolder, recipe: Recipe): ReturnType<SessionOptions['coldStart']> {
  const stage = coldStartOf(recipe);
  const record = stage === null ? undefined : folder.state.stages[stage];
  return { checkpoint: folder.locate(folder.resultOf(stage)), identity: [record?.settings, record?.steps] };
}

export function seatJudges(inputs: Inputs, { runtime, directory, emit, coldStart }: SessionOptions): JudgeSession {
  const { recipe, format, template } = inputs;
  const { temperature, topP, maxTokens } = recipe.rollouts;
  const sampling = { temperature, topP, maxTokens };
  const ending = new AbortController();
  const underWay = new Set<Promise<unknown>>();
  const opened = new Map<Domain, Promise<Bench>>();
  let frozen: ModelOnDemand | undefined;

  const identity = (): string =>
    digest([identityOf(inputs, coldStart().identity), format.fingerprint, template, recipe.model.templateVariables]);
  const baselineId = ({ grading }: Domain): string => digest([identity(), grading, sampling, recipe.seed]);

  async function attemptsAt(task: Task, domain: Domain, judge: DomainJudge, sampler: Sampler, signal: AbortSignal) {
    const seed = deriveSeed(recipe.seed, 'baselines');
    const shared = { sampler, format, sampling, task, effort: null, harness: domain.agent?.pool?.draw(seed, task.id) };
    setMaxListeners(Number.POSITIVE_INFINITY, signal);
    const started = Array.from({ length: judge.settings.baselineSamples ?? BASELINE_SAMPLES }, (_, attempt) =>
      runAttempt(domain, { ...shared, seed: deriveSeed(seed, task.id, attempt) }, { signal, interrupt: signal }),
    );
    const ends = await allOnceEnded(started);
    signal.throwIfAborted();
    const attempts = ends.flatMap((end) => (end.done && !('outage' in end.result) ? [end.result] : []));
    const { environment } = domain;
    const dockets =
      environment && attempts.length > 0 ? await judge.docketsOf(environment, task, attempts, signal) : [];
    return { attempts, dockets };
  }

  function benchOf(domain: Domain, judge: DomainJudge): Promise<Bench> {
    frozen ??= onDemand(runtime, modelAt(recipe, coldStart().checkpoint));
    const sampler = frozen;
    const bench =
      opened.get(domain) ??
      openBench({
        domain,
        settings: judge.settings,
        found: judge.found,
        format,
        coldStart: { sampler, identity: identity() },
        baselineId: baselineId(domain),
        attempt: (task, signal) => attemptsAt(task, domain, judge, sampler, signal),
        directory,
      });
    opened.set(domain, bench);
    return bench;
  }

  const judges = inputs.domains.flatMap((domain) => (domain.judge ? [{ domain, judge: domain.judge }] : []));
  for (const { domain, judge } of judges) {
    judge.seat({
      bench: () => benchOf(domain, judge),
      baselineId: () => baselineId(domain),
      signal: ending.signal,
      warn: (message) => emit?.({ type: 'warning', message }),
      hold(work) {
        underWay.add(work);
        return work.finally(() => underWay.delete(work));
      },
    });
  }

  return {
    account: (signal) =>
      Promise.all(
        judges.map(async ({ domain, judge }) => {
          const bench = await benchOf(domain, judge);
          const calibration = judge.pairs && (await bench.calibrate(judge.pairs, signal));
          return { domain: domain.name, ...bench.usage(), ...(calibration && { calibration }) };
        }),
      ),
    async close() {
      ending.abort();
      await Promise.allSettled(underWay);
      // A failure to open, or to save the accounts, has already reached whoever asked for a grade.
      await Promise.allSettled([...opened.values()].map(async (bench) => (await bench).close()));
      await frozen?.close();
    },
  };
}
