/** The target's own samples, which a draft head learns from. They are stored as they come, so sampling resumes. */

import type { TrainingSpan } from '@temperkit/chat';
import { allOnceEnded, deriveSeed, type Effort, type Sampler } from '@temperkit/core';
import { forEachAtOnce, openJournal } from '@temperkit/core/node';
import { z } from 'zod';
import { startPace } from '../events.ts';
import { runAttempt } from '../rollouts/attempt.ts';
import { ATTEMPTS_IN_FLIGHT, runReply, type Sampling } from '../rollouts/episode.ts';
import type { MeasureContext } from '../rollouts/measure.ts';
import type { DraftPrompts } from './prompts.ts';

const lineSchema = z.object({
  formatVersion: z.literal(1),
  prompt: z.int(),
  spans: z.array(z.object({ tokens: z.array(z.int()), mask: z.array(z.int()) })),
});

export interface DraftSampling {
  prompts: DraftPrompts['all'];
  efforts: readonly Effort[];
  samples: number;
  sampling: Sampling;
  seed: number;
  /** Its name must depend on all of the above, and on the weights. */
  file: string;
  /** Is called only if samples are missing. */
  open(): Promise<Sampler & { close(): Promise<void> }>;
}

/** For each prompt, the spans of all its samples. Nothing is graded: a draft must predict wrong answers too. */
export async function sampleForDraft(
  { prompts, efforts, samples, sampling, seed, file, open }: DraftSampling,
  { format, emit, signal }: MeasureContext,
): Promise<TrainingSpan[][]> {
  const journal = await openJournal(file);
  const spans = new Map<number, TrainingSpan[]>();
  for await (const line of journal.read()) {
    const { data } = lineSchema.safeParse(line);
    if (data) spans.set(data.prompt, data.spans);
  }
  const missing = [...prompts.entries()].filter(([index]) => !spans.has(index));
  if (missing.length > 0) {
    const total = prompts.length;
    let done = total - missing.length;
    const secondsLeft = startPace(done, total);
    const progress = { type: 'progress', activity: 'sampling', label: 'draft', total } as const;
    emit({ ...progress, done, secondsLeft: null });
    const sampler = await open();
    const width = Math.ceil(ATTEMPTS_IN_FLIGHT / samples);
    await forEachAtOnce(missing, width, signal, async ([index, { task, domain }], signal) => {
      const harness = domain?.agent?.pool?.draw(seed, task.id);
      const shared = { sampler, format, sampling, task, effort: efforts[index % efforts.length] ?? null, harness };
      const job = { signal, interrupt: signal };
      const ends = await allOnceEnded(
        Array.from({ length: samples }, (_, attempt) => {
          const options = { ...shared, seed: deriveSeed(seed, index, attempt) };
          return domain ? runAttempt(domain, options, job) : runReply(options, job);
        }),
      );
      signal.throwIfAborted();
      const own = ends
        .flatMap((end) => (end.done && 'spans' in end.result ? end.result.spans : []))
        .map(({ tokens, mask }) => ({ tokens, mask }));
      spans.set(index, own);
      // Attempts that all met an outage are not stored, so that they are tried again.
      if (own.length > 0) await journal.append({ prompt: index, spans: own });
      emit({ ...progress, done: ++done, secondsLeft: secondsLeft(done) });
    }).finally(() => sampler.close());
  }
  return prompts.map((_, index) => spans.get(index) ?? []);
}
