/** Holds a killed run's folder against every checkpoint that it was seen to have. */

import { type Span, sum } from '@temperkit/core';
import { MOST_MARKS } from './marks.ts';
import { readStage, readState, type SavedAttempt, type SavedPool, sampledCount } from './run-files.ts';

export const STAGE = 'rl-marks';
export type Fault = 'lost' | 'trained twice' | 'effect twice';

export async function readPool(run: string): Promise<SavedPool | undefined> {
  return (await readState(run).catch(() => undefined))?.stages[STAGE]?.source?.pool;
}

/** An attempt here is one span. */
function spanOf(attempt: SavedAttempt): Span | undefined {
  if (attempt.status === 'done') return attempt.result.spans[0];
  const recorder = attempt.status === 'paused' ? attempt.state?.recorder : undefined;
  return (recorder?.open ?? recorder?.threads[0])?.span;
}

/** Each sampled token with its log-probability and version, which sampling it again under later weights would change. */
function recordOf(span: Span | undefined): string {
  const sampled = span?.tokens.filter((_, i) => span.mask[i]) ?? [];
  return sampled.map((token, i) => `${token} ${span?.logprobs[i]} ${span?.versions[i]};`).join('');
}

export async function audit(run: string, seen: readonly SavedPool[]) {
  const [{ groups, steps }, { stages }, pool] = [
    await readStage(run, STAGE),
    await readState(run),
    await readPool(run),
  ];
  const faults: Record<Fault, string[]> = { lost: [], 'trained twice': [], 'effect twice': [] };

  const latest = new Map<number, (Span | undefined)[]>();
  const trained = groups.map(({ index, attempts }) => ({
    index,
    spans: attempts.map(({ trajectory }) => trajectory.spans[0]),
  }));
  const pooled =
    pool?.groups.map(({ taskIndex, attempts }) => ({ index: taskIndex, spans: attempts.map(spanOf) })) ?? [];
  for (const { index, spans } of [...trained, ...pooled]) {
    if (latest.has(index)) faults['trained twice'].push(`group ${index}`);
    latest.set(index, spans);
  }
  for (let index = 0; index < (pool?.taken ?? 0); index++) if (!latest.has(index)) faults.lost.push(`group ${index}`);

  const followed = new Set<string>();
  for (const { taskIndex, attempts } of seen.flatMap((saved) => saved.groups)) {
    for (const [attempt, saved] of attempts.entries()) {
      const [name, record] = [`attempt ${taskIndex}.${attempt}`, recordOf(spanOf(saved))];
      if (record) followed.add(name);
      if (!recordOf(latest.get(taskIndex)?.[attempt]).startsWith(record)) faults.lost.push(name);
    }
  }

  // The engine's own counts: one update for each logged step, on the logged tokens and no others.
  const attempts = groups.flatMap(({ index, attempts }) => attempts.map((attempt) => ({ index, ...attempt })));
  const extraTokens =
    sum(steps.map((step) => step.trainedTokens)) - sum(attempts.map((each) => sampledCount(each.trajectory)));
  const extraUpdates = (stages[STAGE]?.weights.version ?? 0) - steps.length;
  if (extraTokens || extraUpdates)
    faults['trained twice'].push(`${extraTokens} tokens in ${extraUpdates} extra updates`);

  let calls = 0;
  for (const { index, reward, trajectory } of attempts) {
    // A call that was malformed never ran, and has an error for its result.
    const counts = trajectory.messages.filter(
      ({ role, name, content }) => role === 'tool' && name === 'mark' && !/did not run/.test(content),
    );
    calls += counts.length;
    const isOnceEach =
      counts.every(({ content }, i) => content === String(i + 1)) && reward * MOST_MARKS === counts.length;
    if (!isOnceEach)
      faults['effect twice'].push(
        `group ${index}: ${counts.map(({ content }) => content)}, then ${reward * MOST_MARKS}`,
      );
  }
  const logprobGap = Math.max(...steps.map((step) => step.logprobGap));
  return {
    steps: steps.length,
    trainedAttempts: attempts.length,
    followedAttempts: followed.size,
    calls,
    logprobGap,
    faults,
  };
}
