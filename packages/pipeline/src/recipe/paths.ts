import { existsSync, readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { messageOf, tryParseJson } from '@temperkit/core';
import { isDatasetAddress, withDefaultSplit } from '@temperkit/hub';
import { ADVANTAGE_RULES } from '@temperkit/rl';
import { STATE_FILE, SUMMARY_FILE } from '@temperkit/trainer';
import { z } from 'zod';
import { EXPORT_FOLDER } from '../results/checkpoints.ts';
import { builtInNamed, isFileName } from '../settings/agent-conflicts.ts';
import { type ChatModelSettings, chatModelProblems } from '../settings/chat-model.ts';
import { hint, type KeyPath, type Problem, problemAt } from '../settings/problems.ts';
import { isNamedTemplate } from '../settings/template.ts';
import { dataFilesOf } from './data-files.ts';
import type { Recipe } from './schema.ts';

const exportedSchema = z.object({ model: z.object({ directory: z.string() }) });

/** Makes the recipe's paths absolute, in place, and lists those that lead nowhere. A data set gets its key's split. */
export function resolvePaths(recipe: Recipe, locate: (file: string, path: KeyPath) => string): Problem[] {
  const problems: Problem[] = [];
  const existing = (file: string, ...path: KeyPath): string => {
    const absolute = locate(file, path);
    if (!existsSync(absolute)) problems.push({ path, message: `${absolute} does not exist.` });
    return absolute;
  };
  // `owner/name` is a name on the hub unless such a folder exists.
  const model = (name: string, ...path: KeyPath): string =>
    /^[./~]/.test(name) || existsSync(locate(name, path)) ? existing(name, ...path) : name;
  /** A run's folder stands for its export. */
  const weights = (name: string, ...path: KeyPath): string => {
    const folder = model(name, ...path);
    if (!isAbsolute(folder) || !existsSync(join(folder, STATE_FILE))) return folder;
    const summary = join(folder, SUMMARY_FILE);
    const isExported = existsSync(summary) && tryParseJson(readFileSync(summary, 'utf8'), exportedSchema);
    if (!isExported || !existsSync(join(folder, EXPORT_FOLDER))) {
      const advice = `Write it with "temperkit export ${name} --out DIR", and name that folder.`;
      problems.push({ path, message: `${folder} is a run that has not exported its final model. ${advice}` });
    }
    return join(folder, EXPORT_FOLDER);
  };
  const chatModel = (settings: ChatModelSettings, ...path: KeyPath): void => {
    const { file, name, url, template } = settings;
    if (file) settings.file = existing(file, ...path, 'file');
    if (name && !url) settings.name = model(name, ...path, 'name');
    if (template && !isNamedTemplate(template)) settings.template = existing(template, ...path, 'template');
    problems.push(...chatModelProblems(settings, path));
  };

  recipe.model.base = weights(recipe.model.base, 'model', 'base');
  const { template, merge = [] } = recipe.model;
  for (const [i, part] of merge.entries()) part.model = weights(part.model, 'model', 'merge', i, 'model');
  if (template && !isNamedTemplate(template)) recipe.model.template = existing(template, 'model', 'template');
  recipe.runtime.cacheDirectory &&= locate(recipe.runtime.cacheDirectory, ['runtime', 'cacheDirectory']);
  if (recipe.mopd?.teacher) recipe.mopd.teacher = weights(recipe.mopd.teacher, 'mopd', 'teacher');
  const { teachers = {} } = recipe.mopd ?? {};
  for (const [name, teacher] of Object.entries(teachers)) teachers[name] = weights(teacher, 'mopd', 'teachers', name);
  if (recipe.runtime.vllm) recipe.runtime.vllm.base = model(recipe.runtime.vllm.base, 'runtime', 'vllm', 'base');
  if (recipe.synthesize?.model) chatModel(recipe.synthesize.model, 'synthesize', 'model');
  if (recipe.synthesize?.solver) recipe.synthesize.solver = existing(recipe.synthesize.solver, 'synthesize', 'solver');
  for (const { path, file, split, replace } of dataFilesOf(recipe)) {
    try {
      replace(isDatasetAddress(file) ? withDefaultSplit(file, split) : existing(file, ...path));
    } catch (error) {
      problems.push({ path, message: messageOf(error) });
    }
  }
  const { rl, stages = [] } = recipe;
  if (rl?.advantage && !Object.hasOwn(ADVANTAGE_RULES, rl.advantage)) {
    if (isFileName(rl.advantage)) rl.advantage = existing(rl.advantage, 'rl', 'advantage');
    else
      problems.push(
        problemAt(
          'rl.advantage',
          `there is no such rule. ${hint(rl.advantage, Object.keys(ADVANTAGE_RULES), 'Name a file, or one of')}`,
        ),
      );
  }
  for (const [i, stage] of stages.entries()) stage.use = existing(stage.use, 'stages', i, 'use');
  for (const [name, domain] of Object.entries(recipe.domains)) {
    domain.reward &&= existing(domain.reward, 'domains', name, 'reward');
    const { environment, options, harness, judge } = domain;
    if (judge?.grader) judge.grader = existing(judge.grader, 'domains', name, 'judge');
    else if (judge && !judge.coldStart) chatModel(judge, 'domains', name, 'judge');
    if (environment && isFileName(environment))
      domain.environment = existing(environment, 'domains', name, 'environment');
    for (const key of builtInNamed(environment)?.paths ?? []) {
      if (typeof options?.[key] === 'string') options[key] = existing(options[key], 'domains', name, 'options', key);
    }
    for (const key of ['skills', 'modules'] as const) {
      if (harness?.[key]) harness[key] = existing(harness[key], 'domains', name, 'harness', key);
    }
    for (const [id, { mounts = {} }] of Object.entries(harness?.external ?? {})) {
      const path = ['domains', name, 'harness', 'external', id, 'mounts'];
      for (const [seen, source] of Object.entries(mounts)) mounts[seen] = existing(source, ...path, seen);
    }
    for (const [id, server] of Object.entries(harness?.mcp ?? {})) {
      if (server.command) server.cwd = existing(server.cwd ?? '.', 'domains', name, 'harness', 'mcp', id, 'cwd');
    }
  }
  return problems;
}
