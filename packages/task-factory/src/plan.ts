/** A run's options, checked, with a writer and a search chosen. */
import { type ChatModel, InputError, type Json, parseInput, type Task } from '@temperkit/core';
import type { Document } from '@temperkit/environments';
import { sandboxSettingsSchema } from '@temperkit/sandbox';
import { z } from 'zod';
import type { SamplingOptions } from './attempts.ts';
import { localSearch, type Search } from './search/search.ts';
import { digest } from './text.ts';
import { clozeWriter } from './writers/cloze.ts';
import { templateWriter } from './writers/templates.ts';
import { KINDS, type Writer } from './writers/writer.ts';

const count = z.int().min(1);

const settingsSchema = z.strictObject({
  /** A new folder, or one to resume. */
  out: z.string().min(1),
  kind: z.enum(KINDS).default('search'),
  /** Tasks to keep. */
  count: count.default(100),
  /** By default ten times `count`. */
  maxAttempts: count.optional(),
  /** The topics to grow the graph from. By default the writer's own. */
  seeds: z.array(z.string().trim().min(1)).min(1).optional(),
  /** By default the writer's `graphSize`. */
  maxConcepts: count.optional(),
  /** The fewest passages that a question rests on. */
  hops: z.int().min(1).max(2).default(2),
  /** Other passages that a question's sources are hidden among. */
  distractors: z.int().min(0).max(100).default(10),
  sandbox: sandboxSettingsSchema.prefault({}),
  concurrency: count.default(4),
  seed: z.int().default(0),
});

export interface Policy extends Pick<SamplingOptions, 'samples' | 'config' | 'limits' | 'sampling'> {
  model: ChatModel;
  /** A run resumes only under the same name. */
  name?: string;
}

export interface PlanOptions extends z.input<typeof settingsSchema> {
  /** `readCorpus` returns them. They are searched unless there is a `search`. */
  documents?: readonly Document[];
  search?: Search;
  /** By default `clozeWriter` for questions, and `templateWriter` for the rest. */
  writer?: Writer;
  /** No task that overlaps one of these is kept. */
  evaluation?: readonly Task[];
  /** Only tasks that it solves sometimes are kept. */
  policy?: Policy;
}

const NO_SEARCH: Search = { id: 'none', search: async () => [] };

function defaultWriter(kind: string, documents?: readonly Document[]): Writer {
  if (kind !== 'search') return templateWriter();
  if (documents) return clozeWriter(documents);
  throw new InputError('Without a model, questions are cut from local documents. Give documents, or a model to write.');
}

export function planOf({ documents, search: given, writer: chosen, evaluation = [], policy, ...rest }: PlanOptions) {
  const settings = parseInput(settingsSchema, rest, 'The task factory');
  const { kind, hops, distractors, sandbox, seed } = settings;
  const samples = parseInput(z.int().min(2).default(4), policy?.samples, "The policy's samples");
  const writer = chosen ?? defaultWriter(kind, documents);
  if (!writer.kinds.includes(kind)) throw new InputError(`The writer "${writer.id}" cannot write ${kind} tasks.`);
  if (!writer.refine && (documents || given || settings.seeds)) {
    throw new InputError(
      `The writer "${writer.id}" reads no documents or topics. Leave them out, or give a model to write.`,
    );
  }
  const search = given ?? (documents ? localSearch(documents) : NO_SEARCH);
  if (kind === 'search' && search === NO_SEARCH)
    throw new InputError('Questions need documents or a search. Give one.');
  const maxConcepts = settings.maxConcepts ?? writer.graphSize ?? 100;
  // A third, to leave room for what they lead to.
  const seeds = settings.seeds ?? writer.seeds?.(seed).slice(0, Math.ceil(maxConcepts / 3)) ?? [];
  if (writer.refine && seeds.length === 0) throw new InputError('The graph needs a seed. Give one or more topics.');

  /** All that decides which tasks come out. How many are asked for does not. */
  const identity: Record<string, Json> = {
    ...{ kind, hops, distractors, maxConcepts, seed },
    sandbox: sandbox.kind,
    writer: writer.id,
    search: search.id,
    seeds: digest(seeds),
    evaluation: digest(evaluation.map(({ messages, answer }) => [messages, answer])),
    policy: policy ? digest([policy.name, samples, policy.config, policy.limits, policy.sampling]) : null,
  };
  const maxAttempts = settings.maxAttempts ?? 10 * settings.count;
  const chosenPolicy = policy && { ...policy, samples };
  return { ...settings, maxAttempts, maxConcepts, seeds, writer, search, evaluation, policy: chosenPolicy, identity };
}

export type Plan = ReturnType<typeof planOf>;
