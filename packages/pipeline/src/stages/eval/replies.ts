/** Replies to set side by side: the evaluation's own or, in a run with no domain, a few that are sampled for it. */

import { createRecorder } from '@temperkit/chat';
import { type Message, onDemand, type Task } from '@temperkit/core';
import { digest, readLines } from '@temperkit/core/node';
import { z } from 'zod';
import type { Previews } from '../../data/previews.ts';
import { isOfCheckpoint } from '../../results/gains.ts';
import { type Replies, type Reply, type ReplyTable, readReplies } from '../../results/replies.ts';
import type { Inputs } from '../shared/stage.ts';
import type { Scored, Subject } from './scoring.ts';

const MOST_TASKS = 300;
/** Enough to see how a model answers, and few enough to take seconds. */
const PREVIEW_TOKENS = 128;

const message = z.custom<Message>(Boolean);
const lineSchema = z.object({
  task: z.string(),
  attempts: z.array(
    z.object({
      reward: z.number().nullable(),
      used: z.number(),
      sampled: z.number().optional(),
      stopReason: z.string(),
      reply: message,
      /** An agent's whole conversation. */
      messages: z.array(message).optional(),
    }),
  ),
});

const assistantTurnsIn = (messages: readonly Message[]): number[] =>
  messages.flatMap(({ role }, index) => (role === 'assistant' ? index : []));

/** The first attempt at each of these tasks. */
async function storedReplies(file: string, tasks: readonly Task[]): Promise<Map<Task, Reply>> {
  const wanted = new Map(tasks.map((task) => [task.id, task]));
  const replies = new Map<Task, Reply>();
  for await (const line of readLines(file)) {
    const { data } = lineSchema.safeParse(line);
    const [task, attempt] = [wanted.get(data?.task ?? ''), data?.attempts[0]];
    if (!task || !attempt) continue;
    const { reward, used, sampled = used, stopReason, reply, messages } = attempt;
    const own = messages?.slice(assistantTurnsIn(messages)[assistantTurnsIn(task.messages).length]) ?? [reply];
    replies.set(task, { messages: own, reward, sampledTokens: sampled, stopReason });
  }
  return replies;
}

async function tableOf(scored: readonly Scored[], final: string): Promise<ReplyTable[]> {
  // Without distillation, a domain other than the first has only its experts.
  const hasFinal = scored.some(({ result }) => isOfCheckpoint(result, final));
  const shown = scored.filter(
    ({ result }) =>
      ['base', 'cold-start'].includes(result.model) ||
      (hasFinal ? isOfCheckpoint(result, final) : result.model === 'expert'),
  );
  const greedy = shown.filter(({ result }) => result.decoding === 'greedy');
  const sampled = shown.filter(({ result }) => result.decoding === 'sampled');
  const columns = greedy.length >= sampled.length ? greedy : sampled;
  const [first] = columns;
  if (!first) return [];
  const tasks = first.tasks.slice(0, MOST_TASKS);
  const replies = await Promise.all(columns.map(({ file = '' }) => storedReplies(file, tasks)));
  const { domain: source, split, decoding } = first.result;
  return [
    {
      ...{ source, split, decoding },
      columns: columns.map(({ result: { model, effort } }) => ({ model, effort })),
      tasks: tasks.map((task) => ({
        prompt: task.messages,
        answer: task.answer,
        replies: replies.map((column) => column.get(task) ?? null),
      })),
    },
  ];
}

export async function evaluatedReplies(scored: readonly Scored[], final: string): Promise<Replies> {
  const own = scored.filter(({ result }) => result.harnesses !== 'held-out');
  const tables: ReplyTable[] = [];
  for (const domain of new Set(own.map(({ result }) => result.domain))) {
    tables.push(
      ...(await tableOf(
        own.filter(({ result }) => result.domain === domain),
        final,
      )),
    );
  }
  return { tables };
}

/** Each subject's greedy replies to a few of the data's prompts. Those that the run folder holds are not sampled again. */
export async function previewReplies(
  { runtime, format, recipe, signal, emit }: Inputs,
  directory: string,
  subjects: readonly Subject[],
  { source, split, rows }: Previews,
): Promise<Replies> {
  const maxTokens = Math.min(PREVIEW_TOKENS, recipe.rollouts.maxTokens);
  const key = digest([rows, maxTokens, subjects.map(({ model, store }) => [model, store?.weights])]);
  const stored = await readReplies(directory);
  if (stored?.key === key) return stored;

  const columns: Reply[][] = [];
  for (const [done, { open }] of subjects.entries()) {
    emit({ type: 'progress', activity: 'sampling', label: 'replies', done, total: subjects.length, secondsLeft: null });
    const sampler = onDemand(runtime, open);
    const replying = rows.map(async ({ prompt: messages, tools }): Promise<Reply> => {
      const recorder = createRecorder({ sampler, format, seed: 0 });
      const { message, usage } = await recorder.complete({ messages, tools, temperature: 0, maxTokens, signal });
      const { stopReason } = recorder.trajectory();
      return { messages: [message], reward: null, sampledTokens: usage.outputTokens, stopReason };
    });
    columns.push(await Promise.all(replying).finally(sampler.close));
    signal?.throwIfAborted();
  }
  const table: ReplyTable = {
    ...{ source, split, decoding: 'greedy' },
    columns: subjects.map(({ model }) => ({ model, effort: null })),
    tasks: rows.map(({ prompt, answer }, i) => ({ prompt, answer, replies: columns.map((each) => each[i] ?? null) })),
  };
  return { key, tables: [table] };
}
