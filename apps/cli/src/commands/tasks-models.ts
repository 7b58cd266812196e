/** The two models that `tasks` may call: one that writes, and a policy that measures difficulty. */

import { basename, resolve } from 'node:path';
import { InputError, type QuantizeFormat, type Runtime } from '@temperkit/core';
import { secretIn } from '@temperkit/core/node';
import { chatModelNamed, chatModelSchema, findChatModel } from '@temperkit/pipeline/internal';
import type { FactoryOptions } from '@temperkit/task-factory';
import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { count, type EngineOptions, positive, quantizeOption, temperature, withEngineOptions } from '../options.ts';

type Role = 'writer' | 'policy';

export interface TaskModelOptions extends EngineOptions, Partial<Record<`${Role}${'' | 'Url' | 'KeyEnv'}`, string>> {
  quantize?: QuantizeFormat;
  samples?: number;
  turns?: number;
  turnTokens?: number;
  jsonSchema?: boolean;
  passages?: number;
  temperature?: number;
  maxTokens?: number;
  timeout?: number;
  maxTotalTokens?: number;
  concurrency?: number;
}

const TIMEOUT_SECONDS = 900;
/** Requests that are under way together share each pass over a local model's weights. */
const LOCAL_CONCURRENCY = 16;
const LOCAL_TEMPERATURE = 0.7;

export function withTaskModelOptions(command: Command): Command {
  const forms = 'a file whose default export is a chat model, a Hugging Face folder, a name on the hub or a run folder';
  const purposes = {
    writer: 'the model that grows the graph and writes tasks',
    policy: 'a model that must solve a task sometimes for it to be kept',
  };
  for (const [role, purpose] of Object.entries(purposes)) {
    command
      .option(`--${role} <model>`, `${purpose}: ${forms}`)
      .option(`--${role}-url <url>`, `the base of an OpenAI-compatible API, at which --${role} is a model's name`)
      .option(`--${role}-key-env <name>`, "the environment variable that holds that API's key (default: no key)");
  }
  return withEngineOptions(
    command
      .addOption(quantizeOption())
      .option('--samples <n>', "the policy's attempts at a task (default: 4)", count)
      .option('--turns <n>', "the most turns in one of the policy's attempts (default: 50)", count)
      .option('--turn-tokens <n>', "the most tokens in one of the policy's turns (default: 4096)", count)
      .option('--json-schema', "hold the writer's replies to a JSON schema (default: only if it is local)")
      .option('--passages <n>', 'the most passages that the writer is shown at once (default: 9)', count)
      .option(
        '--temperature <t>',
        `the writer's temperature (default: the server's, or ${LOCAL_TEMPERATURE} if local)`,
        temperature,
      )
      .option('--max-tokens <n>', "the most tokens in one of the writer's replies (default: 4096)", count)
      .option('--timeout <seconds>', `how long one call may take (default: ${TIMEOUT_SECONDS})`, positive)
      .option('--max-total-tokens <n>', 'stop before either model has read and written this many tokens', count),
  );
}

const NEEDS = {
  writerUrl: 'writer',
  writerKeyEnv: 'writerUrl',
  policyUrl: 'policy',
  policyKeyEnv: 'policyUrl',
  samples: 'policy',
  turns: 'policy',
  turnTokens: 'policy',
  jsonSchema: 'writer',
  passages: 'writer',
  temperature: 'writer',
  maxTokens: 'writer',
} as const;

const flagOf = (key: string): string => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

function settingsOf(role: Role, name: string, options: TaskModelOptions) {
  const [url, keyEnv] = [options[`${role}Url`], options[`${role}KeyEnv`]];
  if (url === undefined) {
    const named = chatModelNamed(name);
    return 'file' in named ? { file: resolve(named.file) } : { ...named, quantize: options.quantize };
  }
  if (!chatModelSchema.safeParse({ url }).success) {
    throw new InputError(`--${role}-url is ${url}. Give the API's base, such as http://127.0.0.1:8000/v1.`);
  }
  if (keyEnv !== undefined) secretIn(keyEnv, `--${role}-key-env`);
  return { name, url, keyEnv };
}

export async function openTaskModels(
  options: TaskModelOptions,
  { startRuntime, signal }: Context,
): Promise<Pick<FactoryOptions, 'writer' | 'policy' | 'concurrency'>> {
  for (const [key, needed] of Object.entries(NEEDS)) {
    if (Object.hasOwn(options, key) && options[needed] === undefined) {
      throw new InputError(`${flagOf(key)} needs ${flagOf(needed)}.`);
    }
  }
  const { timeout: timeoutSeconds = TIMEOUT_SECONDS, maxTotalTokens, samples, passages, maxTokens } = options;
  let starting: Promise<Runtime> | undefined;
  function runtime(): Promise<Runtime> {
    starting ??= startRuntime(options);
    return starting;
  }
  async function open(role: Role) {
    const given = options[role];
    if (given === undefined) return undefined;
    const source = settingsOf(role, given, options);
    // The factory bounds the calls itself, by its own concurrency.
    const limits = { timeoutSeconds, maxTotalTokens, concurrency: Number.MAX_SAFE_INTEGER };
    const found = await findChatModel({ ...source, ...limits }, { key: `--${role}`, runtime, signal });
    return { ...found, model: found.open().model, name: 'file' in source ? basename(given) : found.identity };
  }
  const [author, policy] = [await open('writer'), await open('policy')];

  const { jsonSchema: constrained = author?.isLocal || undefined } = options;
  const { temperature = author?.isLocal ? LOCAL_TEMPERATURE : undefined } = options;
  const tuning = { constrained, temperature, passages, maxTokens };
  const given = Object.entries(tuning).flatMap(([key, value]) => (value === undefined ? [] : `${key}=${value}`));
  const { turns, turnTokens } = options;
  const limits = (turns ?? turnTokens) ? { ...(turns && { turns }), ...(turnTokens && { turnTokens }) } : undefined;
  const { modelWriter } = await import('@temperkit/task-factory');
  return {
    writer: author && modelWriter(author.model, { ...tuning, name: [author.name, ...given].join(' ') }),
    policy: policy && { model: policy.model, name: policy.name, samples, limits },
    concurrency: options.concurrency ?? (starting ? LOCAL_CONCURRENCY : undefined),
  };
}
