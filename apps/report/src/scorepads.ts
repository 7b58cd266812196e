/** Finds in a judge's audit the judgment behind each group that is shown. */

import { join } from 'node:path';
import { mean, tryParseJson } from '@temperkit/core';
import { z } from 'zod';
import { clip } from './clip.ts';
import { ifPresent } from './files.ts';
import type { Group, Scorepad } from './report.ts';

const judgmentSchema = z.object({
  candidates: z.array(z.object({ text: z.string() })),
  rewards: z.array(z.number().nullable()),
  audit: z.object({
    tooLong: z.array(z.number()).default([]),
    rubric: z.array(z.object({ text: z.string(), weight: z.number() })).nullable(),
    sheets: z.array(
      z.object({ candidates: z.array(z.number()), scores: z.array(z.array(z.number())), totals: z.array(z.number()) }),
    ),
  }),
});

function scorepadOf({ candidates, rewards, audit }: z.output<typeof judgmentSchema>): Scorepad {
  const rubric = (audit.rubric ?? []).map(({ text, weight }) => ({ text: clip(text), weight }));
  const entries = audit.sheets.flatMap(({ candidates, scores, totals }) =>
    candidates.map((candidate, i) => ({ candidate, scores: scores[i] ?? [], total: totals[i] ?? 0 })),
  );
  return {
    rubric,
    candidates: candidates.map(({ text }, index) => {
      const own = entries.filter(({ candidate }) => candidate === index);
      return {
        text: clip(text),
        winRate: rewards[index] ?? null,
        tooLong: audit.tooLong.includes(index),
        scores: own.length > 0 ? rubric.map((_, i) => mean(own.map(({ scores }) => scores[i] ?? 0))) : [],
        total: own.length > 0 ? mean(own.map(({ total }) => total)) : null,
      };
    }),
  };
}

/** A task comes up once per epoch, and again if a step is repeated after a resume. The replies tell them apart. */
function scorepadFor({ attempts, size }: Group, audited: readonly Scorepad[]): Scorepad | undefined {
  const replies = new Set(attempts.map(({ turns }) => turns.at(-1)?.content.trim()));
  const unseen = size - attempts.length;
  const fits = ({ candidates }: Scorepad) =>
    candidates.filter(({ text }) => !replies.has(text.trim())).length <= unseen;
  const fitting = audited.filter(fits);
  if (fitting.length > 0) return unseen === 0 || fitting.length === 1 ? fitting.at(-1) : undefined;
  // An environment may show its judge something other than the replies, such as a file that they wrote.
  return audited.length === 1 ? audited[0] : undefined;
}

async function scorepadsIn(audit: string, groups: readonly Group[]): Promise<Map<Group, Scorepad[]>> {
  // Judgments hold whole conversations, so a line is parsed only if it opens with a stage and a task that are wanted.
  const marks = groups.map(({ stage, task }) => JSON.stringify({ label: stage, task }).slice(1, -1));
  const reach = 100 + Math.max(...marks.map(({ length }) => length));
  const audited = new Map(groups.map((group) => [group, [] as Scorepad[]]));
  await ifPresent(audit, async (file) => {
    for await (const line of file.readLines({ autoClose: false })) {
      const opening = line.slice(0, reach);
      const wanting = groups.filter((_, i) => opening.includes(marks[i] ?? ''));
      const judgment = wanting.length > 0 ? tryParseJson(line, judgmentSchema) : undefined;
      if (judgment) for (const group of wanting) audited.get(group)?.push(scorepadOf(judgment));
    }
  });
  return audited;
}

export async function withScorepads(directory: string, groups: readonly Group[]): Promise<Group[]> {
  const scorepads = new Map<Group, Scorepad | undefined>();
  for (const domain of new Set(groups.map(({ domain }) => domain))) {
    const own = groups.filter((group) => group.domain === domain);
    for (const [group, audited] of await scorepadsIn(join(directory, 'judge', domain, 'audit.jsonl'), own)) {
      scorepads.set(group, scorepadFor(group, audited));
    }
  }
  return groups.map((group) => ({ ...group, scorepad: scorepads.get(group) }));
}
