import { resolve } from 'node:path';
import { type ChatModel, InputError, isRecord } from '@temperkit/core';
import {
  type ChatModelSettings,
  contentOf,
  type FoundChatModel,
  findChatModel,
  guardSource,
  importUserModule,
} from '@temperkit/pipeline/internal';
import type { GroupJudge } from '@temperkit/reward-judge';
import type { Context } from '../context.ts';
import type { ModelOptions } from '../options.ts';

type Shared =
  'url' | 'keyEnv' | 'legacyMaxTokens' | 'concurrency' | 'retries' | 'prices' | 'maxCost' | 'maxTotalTokens';

export interface SourceOptions extends Partial<ModelOptions>, Pick<ChatModelSettings, Shared> {
  judge?: string;
  timeout?: number;
  dryRun?: boolean;
}

/** A file may hold a whole judge in place of a model. */
type Source = FoundChatModel | { judge: GroupJudge };

const isGroupJudge = (value: unknown): value is GroupJudge =>
  isRecord(value) && 'grade' in value && 'estimate' in value;

async function fromFile(file: string, limits: ChatModelSettings): Promise<Source> {
  const { default: exported } = await importUserModule(resolve(file));
  const judge = typeof exported === 'function' && 'judge' in exported ? exported.judge : exported;
  if (isGroupJudge(judge)) return { judge };
  if (typeof exported === 'object' && exported !== null && 'complete' in exported) {
    return guardSource({ model: exported as ChatModel, identity: await contentOf(file) }, limits, false);
  }
  throw new InputError(
    `${file} exports no judge. Its default export must be a chat model, or come from rubricJudge, choiceJudge, onePromptJudge or groupGrader.`,
  );
}

export async function openSource(options: SourceOptions, { startRuntime, signal }: Context): Promise<Source> {
  const { judge: file, url, model: name, timeout: timeoutSeconds } = options;
  if (url === undefined && (options.keyEnv || options.legacyMaxTokens)) {
    throw new InputError('--key-env and --legacy-max-tokens need --url.');
  }
  if (file === undefined && name === undefined) {
    throw new InputError(
      'Name the judge: --judge FILE, --url URL with --model NAME, or --model alone for a local one.',
    );
  }
  if (url !== undefined && !(/^https?:\/\//i.test(url) && URL.canParse(url))) {
    throw new InputError(`--url is ${url}. Give the API's base, such as http://127.0.0.1:8000/v1.`);
  }
  const settings = { ...options, name, timeoutSeconds };
  if (file !== undefined) return fromFile(file, settings);
  if (url === undefined && options.dryRun) {
    // An estimate needs no weights, so none are fetched.
    const model = { complete: () => Promise.reject(new Error('a dry run calls no model')) };
    return guardSource({ model, identity: name }, settings, true);
  }
  return findChatModel(settings, { key: '--model', runtime: () => startRuntime(options), signal });
}
