/** The prompts that a draft head's training samples answer. None is held out for validation or for the test. */
import { encodePrompt } from '@temperkit/chat';
import type { Message, Task } from '@temperkit/core';
import { readTasks } from '@temperkit/data';
import { digest } from '../digest.ts';
import type { ReadContext } from '../inputs/conversations.ts';
import type { Domain } from '../inputs/domain.ts';
import { requireRows, unlessSkipped } from '../inputs/report.ts';
import { promptKey } from '../inputs/task-files.ts';
import type { Recipe } from '../recipe/schema.ts';
import { sum } from '../statistics.ts';
import type { DataReport } from '../summary.ts';

export interface DraftPrompts {
  /** A task of a domain is attempted in that domain's way, with its tools. The rest get one plain reply. */
  all: { task: Task; domain?: Domain }[];
  digest: string;
  /** Their mean length. */
  tokens: number;
  reports: DataReport[];
}

interface Sources {
  domains: readonly Domain[];
  sft: readonly { prompts: Message[][]; report: DataReport }[];
  /** The prompts that a hold-out keeps. */
  held: ReadonlySet<string>;
}

interface PromptFile {
  file: string;
  rows: { messages: Message[]; line: number }[];
  skipped: DataReport['skipped'];
}

function fromDomains(domains: readonly Domain[]): DraftPrompts | undefined {
  const sets = domains.flatMap((domain) => (domain.train ? [{ domain, ...domain.train }] : []));
  if (sets.length === 0) return undefined;
  const all = sets.flatMap(({ domain, tasks }) => tasks.map((task) => ({ task, domain })));
  return {
    all,
    digest: digest(sets.map((set) => [set.digest, set.domain.agent?.settings])),
    tokens: sum(sets.map(({ promptTokens, tasks }) => promptTokens * tasks.length)) / all.length,
    reports: [],
  };
}

function fromFiles(files: readonly PromptFile[], held: Sources['held'], { format, limit }: ReadContext): DraftPrompts {
  const kept = new Map<string, { messages: Message[]; tokens: number[] }>();
  const reports = files.map(({ file, rows, skipped }) => {
    const report: DataReport = {
      key: 'draft.data',
      file,
      rows: 0,
      tokens: 0,
      limit: limit.tokens,
      overLong: [],
      skipped,
    };
    for (const { messages, line } of rows) {
      const key = promptKey(messages);
      if (held.has(key)) {
        skipped.push({ line, reason: 'holdOut keeps this prompt for evaluation.' });
        continue;
      }
      const tokens = unlessSkipped(report, line, () => encodePrompt(format, messages).tokens);
      if (!tokens) continue;
      if (tokens.length > limit.tokens) {
        report.overLong.push(line);
        continue;
      }
      kept.set(key, { messages, tokens });
      report.rows++;
      report.tokens += tokens.length;
    }
    requireRows(report, limit.name);
    return report;
  });
  const prompts = [...kept.values()];
  return {
    all: prompts.map(({ messages }, index) => ({ task: { id: String(index), messages } })),
    digest: digest(prompts.map(({ tokens }) => tokens)),
    tokens: sum(prompts.map(({ tokens }) => tokens.length)) / prompts.length,
    reports,
  };
}

export async function loadDraftPrompts(
  { data, map, encoding }: NonNullable<Recipe['draft']>,
  { domains, sft, held }: Sources,
  context: ReadContext,
): Promise<DraftPrompts> {
  if (data) {
    const files: PromptFile[] = [];
    for (const file of data) {
      const { tasks, skipped } = await readTasks(file, { map, encoding, signal: context.signal });
      files.push({ file, rows: tasks, skipped });
    }
    return fromFiles(files, held, context);
  }
  // These files have their reports already, and their rows have passed SFT's own limit.
  const fromSft = (): DraftPrompts => {
    const files = sft.map(({ prompts, report }) => ({
      file: report.file,
      rows: prompts.map((messages) => ({ messages, line: 0 })),
      skipped: [],
    }));
    return { ...fromFiles(files, held, context), reports: [] };
  };
  return fromDomains(domains) ?? fromSft();
}
