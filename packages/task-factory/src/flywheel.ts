/** Verified attempts as SFT data: one model's successes are the next one's cold start. */
import { appendFile, mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf, InputError, type Message, messageOf, type Task } from '@temperkit/core';
import { parseInput } from '@temperkit/environments';
import { z } from 'zod';
import { type GradedAttempt, type SamplingOptions, sampleGroup } from './attempts.ts';
import { jsonLines } from './text.ts';

const settingsSchema = z.object({
  /** A new JSONL file. The same rows are written for people to `<out>.md`. */
  out: z.string().min(1),
  samples: z.int().min(1).default(4),
  /** The most rows from one task, so that easy tasks do not fill the file. */
  keep: z.int().min(1).default(1),
  minReward: z.number().default(1),
});

export interface SynthesisOptions extends SamplingOptions, z.input<typeof settingsSchema> {
  tasks: readonly Task[];
  onProgress?(report: SynthesisReport): void;
}

export interface SynthesisReport {
  tasks: number;
  attempts: number;
  ungraded: number;
  verified: number;
  rows: number;
}

/** What the model wrote, without the ids that a server gives its calls. */
const writtenIn = ({ trajectory }: GradedAttempt): string =>
  JSON.stringify(
    trajectory.messages.flatMap((turn) =>
      turn.role === 'assistant' ? [turn.reasoning_content, turn.content, turn.tool_calls?.map((c) => c.function)] : [],
    ),
  );

/** The distinct attempts, best paid and then shortest first. */
function ranked(attempts: readonly GradedAttempt[]): GradedAttempt[] {
  return [...new Map(attempts.map((attempt) => [writtenIn(attempt), attempt]))]
    .sort(([a, first], [b, second]) => (second.reward ?? 0) - (first.reward ?? 0) || a.length - b.length)
    .map(([, attempt]) => attempt);
}

/** In a fence that the text cannot close. */
function fenced(label: string, text = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return text === '' ? '' : `${label}\n\n${fence}text\n${text}\n${fence}\n\n`;
}

function shown(message: Message): string {
  if (message.role !== 'assistant') return fenced(message.role, message.content);
  const calls = message.tool_calls?.map(({ function: call }) => `${call.name} ${call.arguments}`).join('\n');
  return fenced('thinking', message.reasoning_content) + fenced('assistant', message.content) + fenced('calls', calls);
}

/** A file that exists may hold a reviewer's edits, so it is never replaced. */
async function create(file: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await (await open(file, 'ax')).close();
  } catch (cause) {
    const problem = codeOf(cause) === 'EEXIST' ? 'exists' : `cannot be written (${messageOf(cause)})`;
    throw new InputError(`${file} ${problem}. Choose another name.`, { cause });
  }
}

/** Samples a model on each task, and writes the attempts that the environment verifies. Rows are saved as they come. */
export async function synthesize(options: SynthesisOptions): Promise<SynthesisReport> {
  const { out, samples, keep, minReward } = parseInput(settingsSchema, options, 'synthesize');
  const { tasks, environment, onProgress } = options;
  for (const task of tasks) environment.check?.(task);
  await create(out);
  await create(`${out}.md`);

  const report = { tasks: 0, attempts: 0, ungraded: 0, verified: 0, rows: 0 };
  for (const task of tasks) {
    const group = await sampleGroup(task, { ...options, samples });
    // A workspace can pass although its agent ran out of turns, which is nothing to imitate.
    const verified = group.filter(
      ({ reward, trajectory }) => reward !== null && reward >= minReward && trajectory.stopReason === 'stop',
    );
    for (const [index, { trajectory, tools, reward }] of ranked(verified).slice(0, keep).entries()) {
      const [id, { messages }] = [`${task.id}/${index + 1}`, trajectory];
      const row = { formatVersion: 1, id, task: task.id, reward, messages, ...(tools.length > 0 && { tools }) };
      await appendFile(out, jsonLines([row]));
      const heading = `## Line ${++report.rows}, reward ${reward}\n\n${fenced('id', id)}${fenced('expected', task.answer)}`;
      await appendFile(`${out}.md`, heading + messages.map(shown).join(''));
    }
    report.tasks++;
    report.attempts += group.length;
    report.ungraded += group.filter(({ reward }) => reward === null).length;
    report.verified += verified.length;
    onProgress?.({ ...report });
  }
  return report;
}
