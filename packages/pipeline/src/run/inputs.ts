/** Reads what a recipe names apart from its stages. Nothing is written to the run folder. */

import { type ChatFormat, encodePrompt } from '@temperkit/chat';
import { type Effort, InputError } from '@temperkit/core';
import { createDomain } from '@temperkit/rollouts';
import type { SavedRun } from '@temperkit/trainer';
import { openInputCache } from '../data/cache.ts';
import { evaluationTasksOf } from '../data/evaluation-tasks.ts';
import { openLeftOut } from '../data/left-out.ts';
import { limitOf } from '../data/report.ts';
import { readTaskFiles } from '../data/task-files.ts';
import { type DomainSource, loadDomain, type RecipeDomain, rehearseDomain } from '../domains/domain.ts';
import { loadEnvironment } from '../domains/environment.ts';
import type { Defer } from '../domains/mcp-servers.ts';
import { loadJudge } from '../judge/load.ts';
import type { Recipe } from '../recipe/schema.ts';
import type { Split } from '../settings/common.ts';
import { DRAFT_STAGE } from '../stages/draft/stage.ts';
import { requireColumn } from '../stages/eval/breakdown.ts';
import { loadTeachers } from '../stages/mopd/teacher.ts';
import { effortsIn, expertChain } from '../stages/rl/efforts.ts';
import { SFT_STAGE } from '../stages/sft/stage.ts';
import type { Inputs } from '../stages/shared/stage.ts';
import { loadFormat } from './chat-format.ts';
import { describeBase } from './describe-base.ts';
import { scoreWarnings } from './score-warnings.ts';

export interface LoadContext extends Pick<Inputs, 'runtime' | 'emit' | 'signal'> {
  saved?: SavedRun;
  defer: Defer;
}

/** Runs `work` with a place for what must be closed when it ends, such as tool servers. */
export async function deferring<T>(work: (defer: Defer) => Promise<T>): Promise<T> {
  const opened: (() => Promise<void>)[] = [];
  return work((close) => opened.push(close)).finally(() => Promise.allSettled(opened.map((close) => close())));
}

function splitsIn({ rl, mopd, synthesize, draft, stages, eval: { split } }: Recipe): Split[] {
  const splits: Split[] = [];
  if (rl || mopd || synthesize || stages || (draft && !draft.data)) splits.push('train');
  if (rl || mopd || split === 'validation') splits.push('validation');
  if (split === 'test') splits.push('test');
  return splits;
}

/** The most that stating one of these efforts adds to a prompt. */
function effortTokens(efforts: readonly Effort[], format: ChatFormat): number {
  const lengths = efforts.map((effort) => {
    const [start, end] = encodePrompt(format, [{ role: 'user', content: '?' }], { effort }).effortRange ?? [0, 0];
    return end - start;
  });
  return Math.max(0, ...lengths);
}

export async function loadInputs(recipe: Recipe, context: LoadContext): Promise<Inputs & { warnings: string[] }> {
  const { runtime, emit, signal, saved, defer } = context;
  const { sft, rl, mopd, draft, rollouts, seed } = recipe;
  const info = await describeBase({ recipe, runtime, signal });
  const { contextLength } = info;
  const { format, template, warnings } = await loadFormat(recipe, info);
  if (format.newTokens && !runtime.addTokens) {
    throw new InputError(`The ${runtime.name} runtime cannot add XTML's markers. Use a model that has them.`);
  }
  const teachers = await loadTeachers(mopd, { runtime, signal });
  const efforts = mopd ? [...new Set([...effortsIn(rl), ...teachers.flatMap(({ efforts }) => efforts)])] : [];
  const stated = effortTokens([...efforts, ...(draft?.efforts ?? [])], format);
  if (efforts.length > 0 && stated === 0) {
    throw new InputError('XTML states no effort without thinking. Remove rl.efforts, or model.templateVariables.');
  }

  const { split, by } = recipe.eval;
  const splits = splitsIn(recipe);
  const warn = (message: string): void => emit({ type: 'warning', message });
  const sources: DomainSource[] = [];
  for (const [name, settings] of Object.entries(recipe.domains)) {
    const { outages } = createDomain({ name, warn });
    const judge = await loadJudge(name, settings, runtime, signal);
    const source = await loadEnvironment(settings, outages, judge);
    sources.push({
      name,
      settings,
      source,
      outages,
      judge,
      files: await readTaskFiles(name, settings, splits, context, source),
    });
  }

  const evaluation = evaluationTasksOf(sources);
  const leftOut = await openLeftOut(saved, draft?.data ? [] : [DRAFT_STAGE]);
  const limit = limitOf('rollouts.maxPromptTokens', rollouts.maxPromptTokens, contextLength - stated - 1);
  const shared = { format, limit, signal, emit, evaluation, leftOut, warn, defer, contextLength, seed };
  const domains: RecipeDomain[] = [];
  for (const source of sources) {
    const hasBudgets = expertChain(rl, source.settings).some(({ multiplier }) => multiplier);
    const domain = await loadDomain(source, splits, { ...shared, hasBudgets, evaluatedSplit: split, by });
    domains.push(domain);
    warnings.push(...(await rehearseDomain(domain, splits, shared)));
  }
  if (by && split !== 'none')
    requireColumn(
      by,
      domains.flatMap((domain) => domain[split]?.tasks ?? []),
    );

  return {
    ...{ recipe, runtime, info, format, template, domains, teachers, efforts, evaluation, leftOut, emit, signal },
    coldStart: sft ? SFT_STAGE : null,
    promptLimit: limit,
    cache: openInputCache(sft?.data && saved?.directory, signal),
    warnings: [...warnings, ...scoreWarnings(domains, recipe)],
  };
}
