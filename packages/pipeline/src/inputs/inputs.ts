import { stat } from 'node:fs/promises';
import { type ChatFormat, encodePrompt, loadChatFormat } from '@temperkit/chat';
import { InputError, type ModelInfo, type Runtime, untilAborted } from '@temperkit/core';
import { loadEnvironment } from '../agents/environment.ts';
import type { Defer } from '../agents/mcp-servers.ts';
import { type DraftPrompts, loadDraftPrompts } from '../draft/prompts.ts';
import { requireMemory } from '../estimate/memory.ts';
import type { Emit } from '../events.ts';
import type { SavedRun } from '../folder/state.ts';
import { loadJudge } from '../judge/load.ts';
import { expertChain, studentEfforts } from '../recipe/efforts.ts';
import { withReplyCap } from '../recipe/reply-cap.ts';
import type { Recipe } from '../recipe/schema.ts';
import { chatOptionsOf, type TemplateSettings } from '../recipe/template.ts';
import type { DataReport, Split } from '../summary.ts';
import { loadSynthesis, type Synthesis } from '../synthesis/sources.ts';
import { GRACE_MS } from '../user-code/deadlines.ts';
import { openInputCache } from './cache.ts';
import { loadFormat } from './chat-format.ts';
import { type Domain, loadDomain, rehearseDomain } from './domain.ts';
import type { Watchers } from './each-row.ts';
import { evaluationTasksOf } from './evaluation-tasks.ts';
import { openLeftOut } from './left-out.ts';
import { watchOutages } from './outages.ts';
import { limitOf, warningsOf, withSharedUse } from './report.ts';
import { scoreWarnings } from './score-warnings.ts';
import { loadSftData } from './sft-data.ts';
import { MIGRATION_WARNING, migrateSft, type SftMigration, saveMigration } from './sft-migration.ts';
import type { SftSpan } from './spans.ts';
import { readTaskFiles } from './task-files.ts';

/** All that a recipe names, read and checked. */
export interface Inputs {
  /** With the defaults that depend on the data. */
  recipe: Recipe;
  info: ModelInfo;
  format: ChatFormat;
  /** Identifies the template that the recipe names, if it does. */
  template: string | undefined;
  teacher: ModelInfo | undefined;
  synthesis: Synthesis | undefined;
  /** Without what is synthesized, until `withSynthesized` adds it. */
  sft: SftSpan[];
  sftDigest: string;
  sftMigration: SftMigration | undefined;
  domains: Domain[];
  draft: DraftPrompts | undefined;
  reports: DataReport[];
  warnings: string[];
  /** Stores what a resume needs in the run folder, once that is locked. */
  save(): Promise<void>;
  /** Closes the domains' tool servers. */
  close(): Promise<void>;
}

/**
 * Whatever is wrong with a run's model, files or rows comes out here. `emit` is called with the progress, and
 * later with what only grading can show. Nothing is written to the folder of `run` before `save`.
 */
export async function loadInputs(
  recipe: Recipe,
  runtime: Runtime,
  signal: AbortSignal | undefined,
  emit?: Emit,
  run?: SavedRun,
): Promise<Inputs> {
  const opened: (() => Promise<void>)[] = [];
  const close = async (): Promise<void> => void (await Promise.allSettled(opened.splice(0).map((end) => end())));
  try {
    const defer: Defer = (end) => opened.push(end);
    // A user's file may never finish loading.
    return {
      ...(await untilAborted(readInputs(recipe, runtime, { signal, emit, defer, run }), signal, GRACE_MS)),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Runs `work` on a recipe's inputs, and closes them however it ends. */
export async function withInputs<T>(loading: Promise<Inputs>, work: (inputs: Inputs) => Promise<T>): Promise<T> {
  const inputs = await loading;
  return work(inputs).finally(inputs.close);
}

async function readInputs(
  recipe: Recipe,
  runtime: Runtime,
  { signal, emit, defer, run }: Watchers & { defer: Defer; run: SavedRun | undefined },
): Promise<Omit<Inputs, 'close'>> {
  const { model, sft, rl, mopd, draft, rollouts } = recipe;
  signal?.throwIfAborted();
  if (recipe.export && !runtime.export) {
    throw new InputError(`The ${runtime.name} runtime cannot export a model. Set export: false in the recipe.`);
  }
  if (draft && !runtime.trainDraft) {
    throw new InputError(`The ${runtime.name} runtime cannot train a draft. Remove draft from the recipe.`);
  }
  for (const file of sft?.data ?? []) {
    // Opening the model's files takes a moment too, so the wait is announced first.
    const { size = 0 } = (await stat(file).catch(() => undefined)) ?? {};
    emit?.({ type: 'loading', activity: 'reading', file, done: 0, total: size });
  }
  if (run) await requireMemory(recipe, runtime);
  const info = await runtime.describe(model.base, { signal });
  const { format, template, warnings } = await loadFormat(recipe, info);
  if (format.newTokens && !runtime.addTokens) {
    throw new InputError(`The ${runtime.name} runtime cannot add XTML's markers. Use a model that has them.`);
  }
  if (mopd && studentEfforts(recipe).length > 0 && effortTokens(recipe, format) === 0) {
    throw new InputError('XTML states no effort without thinking. Remove rl.efforts, or model.templateVariables.');
  }
  const teacher = mopd?.teacher ? await describeTeacher(runtime, mopd.teacher, format, model, signal) : undefined;

  const splits: Split[] = [];
  if (rl || mopd || recipe.synthesize || (draft && !draft.data)) splits.push('train');
  if (rl || recipe.eval.split === 'validation') splits.push('validation');
  if (recipe.eval.split === 'test') splits.push('test');
  const warn = (message: string): void => emit?.({ type: 'warning', message });
  const sources = [];
  for (const [name, settings] of Object.entries(recipe.domains)) {
    const outages = watchOutages(name, warn);
    const judge = await loadJudge(name, settings, runtime, signal);
    const source = await loadEnvironment(settings, outages, judge);
    sources.push({
      name,
      settings,
      source,
      outages,
      judge,
      files: await readTaskFiles(name, settings, splits, { signal, emit }, source),
    });
  }

  const evaluation = evaluationTasksOf(sources);
  const leftOut = await openLeftOut(recipe, run);
  const cache = openInputCache(sft?.data && run?.directory, signal);
  const sftData = await loadSftData(
    recipe,
    { model: { directory: info.directory, template }, evaluation, leftOut, cache },
    { format, limit: limitOf('sft.maxTokens', sft?.maxTokens ?? 0, info.contextLength), signal, emit },
  );

  const sftMigration =
    run && (await migrateSft(recipe, run, { rowsDigest: sftData.digest, isFormat1: !leftOut.hasRecord }));
  if (sftMigration) warnings.push(MIGRATION_WARNING);

  const { longestReply } = sftData;
  const capped = withReplyCap(recipe, { format, longestReply, room: replyRoom(recipe, info, teacher) });
  const longest = Math.min(info.contextLength, rollouts.maxPromptTokens + capped.rollouts.maxTokens);
  if (teacher && teacher.contextLength < longest) {
    throw new InputError(
      `mopd.teacher reads at most ${teacher.contextLength} tokens, and an attempt may reach ${longest}. ` +
        'Lower rollouts.maxPromptTokens or rollouts.maxTokens.',
    );
  }

  const room = info.contextLength - effortTokens(recipe, format) - 1;
  const limit = limitOf('rollouts.maxPromptTokens', rollouts.maxPromptTokens, room);
  const reading = { format, limit, signal, emit };
  const apart = { evaluation, leftOut, evaluatedSplit: recipe.eval.split };
  const domains: Domain[] = [];
  for (const source of sources) {
    const { name } = source;
    const hasBudgets = expertChain(recipe, name).some(({ multiplier }) => multiplier);
    const { contextLength } = info;
    const context = { ...reading, ...apart, hasBudgets, warn, defer, contextLength, seed: recipe.seed };
    const domain = await loadDomain(source, splits, context);
    domains.push(domain);
    if (teacher && teacher.contextLength < contextLength && domain.agent?.pool) {
      throw new InputError(
        `mopd.teacher reads at most ${teacher.contextLength} tokens, and an agent in domains.${name} may reach ${contextLength}. ` +
          'Choose a teacher whose context is as long as that of model.base.',
      );
    }
    warnings.push(...(await rehearseDomain(domain, splits, context)));
  }

  const prompts = draft && (await loadDraftPrompts(draft, { domains, sft: sftData, ...apart, cache }, reading));
  const reports = withSharedUse([sftData, ...domains, prompts].flatMap((data) => data?.reports ?? []));
  warnings.push(...leftOut.warnings, ...reports.flatMap(warningsOf), ...scoreWarnings(domains, recipe));
  const synthesis = await loadSynthesis(recipe, { evaluation, domains }, { runtime, signal, warnings });
  return {
    recipe: capped,
    info,
    format,
    template,
    teacher,
    synthesis,
    sft: sftData.spans,
    sftDigest: sftData.digest,
    sftMigration,
    domains,
    draft: prompts,
    reports,
    warnings: [...new Set(warnings)],
    async save() {
      if (run && sftMigration) await saveMigration(run.directory, sftMigration);
      if (run) await leftOut.save(run.directory);
      await cache.save();
    },
  };
}

async function describeTeacher(
  runtime: Runtime,
  name: string,
  student: ChatFormat,
  template: TemplateSettings,
  signal: AbortSignal | undefined,
): Promise<ModelInfo> {
  const info = await runtime.describe(name, { signal });
  if ((await loadChatFormat(info.directory, chatOptionsOf(template))).fingerprint === student.fingerprint) return info;
  throw new InputError(
    `mopd.teacher: ${name} has a different tokenizer from model.base. A teacher scores the very ids that the student ` +
      'sampled, so choose one with the same vocabulary.',
  );
}

/** A teacher with a shorter context must have room for the longest prompt too, unless that leaves too little to answer in. */
function replyRoom({ rollouts }: Recipe, { contextLength }: ModelInfo, teacher: ModelInfo | undefined): number {
  if (!teacher || teacher.contextLength >= contextLength) return contextLength;
  return Math.max(teacher.contextLength - rollouts.maxPromptTokens, 256);
}

/** The most that stating an effort adds to a prompt. */
function effortTokens(recipe: Recipe, format: ChatFormat): number {
  const lengths = [...studentEfforts(recipe), ...(recipe.draft?.efforts ?? [])].map((effort) => {
    const [start, end] = encodePrompt(format, [{ role: 'user', content: '?' }], { effort }).effortRange ?? [0, 0];
    return end - start;
  });
  return Math.max(0, ...lengths);
}
