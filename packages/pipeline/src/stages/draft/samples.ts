/** The target's own samples, which a draft head learns from. They are stored as they come, so sampling resumes. */

import type { TrainingSpan } from '@temperkit/chat';
import { at, type Effort } from '@temperkit/core';
import { openJournal } from '@temperkit/core/node';
import { mediaSchema } from '@temperkit/images';
import { createDomain, drawHarness, forEachTask, type Group, type Measurement, sampleGroup } from '@temperkit/rollouts';
import { keepImages, type RunContext } from '@temperkit/trainer';
import { z } from 'zod';
import { withKeptImages } from '../rl/examples.ts';
import { copyOf } from '../shared/supervised.ts';
import type { DraftPrompts } from './prompts.ts';

const lineSchema = z.object({
  formatVersion: z.literal(1),
  prompt: z.int(),
  spans: z.array(
    z.object({ tokens: z.array(z.int()), media: z.array(mediaSchema).optional(), mask: z.array(z.int()) }),
  ),
});

export interface DraftSampling extends Pick<Group, 'sampler' | 'format' | 'sampling' | 'size' | 'seed'> {
  prompts: DraftPrompts['all'];
  efforts: readonly Effort[];
}

const PLAIN = createDomain({ name: 'draft' });

/** The group for one prompt. Prompts take the efforts in turn. */
export function groupAt({ prompts, efforts, ...shared }: DraftSampling, index: number): Group {
  const { task, domain = PLAIN } = at(prompts, index);
  const harness = drawHarness(domain.agent, shared.seed, task.id);
  return { ...shared, domain, task, key: index, harness, effort: efforts[index % efforts.length] };
}

/**
 * For each prompt, the spans of all its samples. Nothing is graded: a draft must predict wrong answers too.
 * The name of `file` must depend on `sampling`, and on the weights.
 */
export async function sampleForDraft(
  sampling: DraftSampling,
  file: string,
  { emit, signal, folder: { directory } }: RunContext,
): Promise<TrainingSpan[][]> {
  const { prompts, size } = sampling;
  const journal = await openJournal(file);
  const spans = new Map<number, TrainingSpan[]>();
  for await (const line of journal.read()) {
    const { data } = lineSchema.safeParse(line);
    if (data)
      spans.set(
        data.prompt,
        data.spans.map((span) => withKeptImages(directory, span)),
      );
  }
  const missing = [...prompts.keys()].filter((index) => !spans.has(index));
  const onProgress: Measurement['onProgress'] = (progress) =>
    emit({ type: 'progress', activity: 'sampling', label: 'draft', ...progress });
  await forEachTask(missing, { total: prompts.length, size, signal, onProgress }, async (index, signal) => {
    const { ended } = await sampleGroup(groupAt(sampling, index), signal);
    const own = ended.flatMap((attempt) => ('spans' in attempt ? attempt.spans.map(copyOf) : []));
    spans.set(index, own);
    // Attempts that all met an outage are not stored, so that they are tried again.
    if (own.length > 0) await journal.append(JSON.parse(await keepImages(directory, { prompt: index, spans: own })));
  });
  return prompts.map((_, index) => spans.get(index) ?? []);
}
