/** Finds in a judge's audit the judgment behind a group. */

import { basename, join } from 'node:path';
import { mean, tryParseJson } from '@temperkit/core';
import { z } from 'zod';
import { clip } from './clip.ts';
import { ifPresent } from './files.ts';
import { bytesOf, linesOf } from './log-lines.ts';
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
function scorepadFor({ attempts }: Group, audited: readonly Scorepad[]): Scorepad | undefined {
  const replies = new Set(attempts.map(({ turns }) => turns.at(-1)?.content.trim()));
  const fitting = audited.findLast(({ candidates }) => candidates.every(({ text }) => replies.has(text.trim())));
  // An environment may show its judge something other than the replies, such as a file that they wrote.
  return fitting ?? (audited.length === 1 ? audited[0] : undefined);
}

/** Judgments hold whole conversations, so each is known by the stage and task that it opens with, and read only on demand. */
const MARK = /"label":"[\w-]+","task":"(?:[^"\\]|\\.)*"/;
const OPENING_BYTES = 2048;

async function indexOf(audit: string): Promise<Map<string, [start: number, end: number][]>> {
  const index = new Map<string, [number, number][]>();
  await ifPresent(audit, async (file) => {
    for await (const { offset, bytes } of linesOf(file)) {
      const [mark] = MARK.exec(bytes.toString('utf8', 0, OPENING_BYTES)) ?? [];
      if (mark) index.set(mark, [...(index.get(mark) ?? []), [offset, offset + bytes.length]]);
    }
  });
  return index;
}

export interface Audit {
  scorepadOf(group: Group): Promise<Scorepad | undefined>;
}

export function openAudit(directory: string): Audit {
  const indexes = new Map<string, ReturnType<typeof indexOf>>();
  return {
    async scorepadOf(group) {
      const audit = join(directory, 'judge', basename(group.domain), 'audit.jsonl');
      const indexing = indexes.get(audit) ?? indexOf(audit);
      indexes.set(audit, indexing);
      const places = (await indexing).get(JSON.stringify({ label: group.stage, task: group.task }).slice(1, -1));
      if (!places) return undefined;
      const lines = await ifPresent(audit, (file) => Promise.all(places.map((place) => bytesOf(file, ...place))));
      const judgments = (lines ?? []).flatMap((line) => tryParseJson(line.toString(), judgmentSchema) ?? []);
      return scorepadFor(group, judgments.map(scorepadOf));
    },
  };
}
