import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { createRecorder, loadChatFormat } from '@temperkit/chat';
import { type ChatModel, InputError, type Json } from '@temperkit/core';
import { fromOpenAI } from '@temperkit/core/adapters';
import { chatOptionsOf, importUserModule } from '@temperkit/pipeline';
import { type GroupJudge, isGroupJudge } from '@temperkit/reward-judge';
import type { Context } from '../context.ts';
import { findModel, type ModelOptions } from '../options.ts';

export interface SourceOptions extends Partial<ModelOptions> {
  judge?: string;
  url?: string;
  keyEnv?: string;
  legacyMaxTokens?: boolean;
  dryRun?: boolean;
}

/** `identity` keys the cache. A file may hold a whole judge in place of a model. */
export type Source = { model: ChatModel; identity: Json; isLocal?: boolean } | { judge: GroupJudge };

/** A secret is named, not given, so that it stays out of the shell's history and the list of processes. */
export function secretIn(variable: string, flag: string): string {
  const secret = process.env[variable]?.trim();
  if (!secret) throw new InputError(`${flag} names an environment variable that is empty or not set.`);
  if (/^[\x21-\x7e]+$/.test(secret)) return secret;
  throw new InputError(`The value of ${variable} has a space or a character that a header cannot hold.`);
}

async function fromFile(file: string): Promise<Source> {
  const { default: exported } = await importUserModule(resolve(file));
  const judge = typeof exported === 'function' && 'judge' in exported ? exported.judge : exported;
  if (isGroupJudge(judge)) return { judge };
  if (typeof exported === 'object' && exported !== null && 'complete' in exported) {
    return {
      model: exported as ChatModel,
      identity: createHash('sha256')
        .update(await readFile(file))
        .digest('hex'),
    };
  }
  throw new InputError(
    `${file} exports no judge. Its default export must be a chat model, or come from rubricJudge, onePromptJudge or groupGrader.`,
  );
}

async function fromServer(baseURL: string, model: string, { keyEnv, legacyMaxTokens }: SourceOptions): Promise<Source> {
  if (!/^https?:\/\//i.test(baseURL) || !URL.canParse(baseURL)) {
    throw new InputError(`--url is ${baseURL}. Give the API's base, such as http://127.0.0.1:8000/v1.`);
  }
  // Left unset, these would be read from OPENAI_* variables and sent to whatever server was named.
  const account = { apiKey: keyEnv ? secretIn(keyEnv, '--key-env') : 'none', organization: null, project: null };
  const { default: OpenAI } = await import('openai');
  const client = new OpenAI({ baseURL, ...account, maxRetries: 0, timeout: 2 ** 31 - 1 });
  const maxTokensField = legacyMaxTokens ? 'max_tokens' : 'max_completion_tokens';
  return { model: fromOpenAI(client, { model, maxTokensField }), identity: [baseURL, model, maxTokensField] };
}

async function fromEngine(options: ModelOptions & SourceOptions, { startRuntime, signal }: Context): Promise<Source> {
  const { base, checkpoint, template, templateVariables } = await findModel(options);
  const chat = chatOptionsOf({ template: options.template ?? template, templateVariables });
  const identity = JSON.stringify([base, checkpoint, chat]);
  if (options.dryRun) {
    return {
      model: { complete: () => Promise.reject(new Error('a dry run calls no model')) },
      identity,
      isLocal: true,
    };
  }
  const runtime = await startRuntime(options);
  const format = await loadChatFormat((await runtime.describe(base, { signal })).directory, chat);
  const sampler = await runtime.open({ base, checkpoint });
  // A recorder takes one turn at a time, so each call has its own.
  const model: ChatModel = { complete: (request) => createRecorder({ sampler, format, seed: 0 }).complete(request) };
  return { model, identity, isLocal: true };
}

export function openSource(options: SourceOptions, context: Context): Promise<Source> {
  const { judge, url, model } = options;
  if (url === undefined && (options.keyEnv || options.legacyMaxTokens)) {
    throw new InputError('--key-env and --legacy-max-tokens need --url.');
  }
  if (judge !== undefined) return fromFile(judge);
  if (model === undefined) {
    throw new InputError(
      'Name the judge: --judge FILE, --url URL with --model NAME, or --model alone for a local one.',
    );
  }
  return url === undefined ? fromEngine({ ...options, model }, context) : fromServer(url, model, options);
}
