import { type ChatModelOptions, createChatModel, loadChatFormat } from '@temperkit/chat';
import { type ChatModel, InputError, onDemand, type Runtime } from '@temperkit/core';
import { fromOpenAI } from '@temperkit/core/adapters';
import { digest, ifNotInstalled, secretIn } from '@temperkit/core/node';
import { type GuardedModel, type GuardOptions, guardModel } from '@temperkit/reward-judge';
import { findCheckpoint, isRunFolder, type NamedCheckpoint } from '../results/checkpoints.ts';
import type { ChatModelSettings } from '../settings/chat-model.ts';
import { isRecord } from '../settings/problems.ts';
import { chatOptionsOf } from '../settings/template.ts';
import { contentOf, importUserModule } from '../settings/user-module.ts';
import { FETCH_TIMEOUT_SECONDS, raiseFetchTimeout, untimedFetch } from './slow-replies.ts';

const LOCAL_TIMEOUT_SECONDS = 900;

export interface ChatModelContext {
  /** What errors call the model: its recipe key, or its flag. */
  key: string;
  /** Called only for a local model. */
  runtime(): Runtime | Promise<Runtime>;
  signal?: AbortSignal;
}

export interface OpenChatModel {
  model: GuardedModel;
  /** Frees a local model's weights. The next call would load them again. */
  close(): Promise<void>;
}

export interface FoundChatModel {
  /** Changes when the model does. */
  identity: string;
  isLocal: boolean;
  /** `cache` is a folder of replies, none of which is asked for twice. Weights are loaded at the first call. */
  open(options?: { cache?: string } & Pick<GuardOptions, 'before' | 'onUsage'>): OpenChatModel;
}

export interface Source {
  model: ChatModel;
  identity: unknown;
  close?(): Promise<void>;
}

const isChatModel = (value: unknown): value is ChatModel => isRecord(value) && typeof value.complete === 'function';

async function fromFile(file: string): Promise<Source> {
  const { default: model } = await importUserModule(file);
  if (isChatModel(model)) return { model, identity: await contentOf(file) };
  throw new InputError(
    `${file} exports no chat model. Make one its default export, such as fromOpenAI(client, { model }).`,
  );
}

/** Some servers quote the key that they refuse, and errors are written to logs. */
function concealing(secret: string, model: ChatModel): ChatModel {
  return {
    complete: (request) =>
      model.complete(request).catch((error: unknown) => {
        if (error instanceof Error) error.message = error.message.replaceAll(secret, '[the key]');
        throw error;
      }),
  };
}

async function fromServer(baseURL: string, settings: ChatModelSettings, { key }: ChatModelContext): Promise<Source> {
  const { name: model = '', keyEnv, legacyMaxTokens } = settings;
  const apiKey = keyEnv ? secretIn(keyEnv, key.startsWith('--') ? '--key-env' : `${key}.keyEnv`) : 'none';
  const { default: OpenAI } = await import('openai').catch(ifNotInstalled('A chat model at a URL', ['openai@6']));
  // Left unset, these would be read from OPENAI_* variables and sent to whatever server was named.
  const account = { apiKey, organization: null, project: null };
  const client = new OpenAI({ baseURL, ...account, fetch: untimedFetch });
  const maxTokensField = legacyMaxTokens ? 'max_tokens' : 'max_completion_tokens';
  const chat = fromOpenAI(client, { model, maxTokensField });
  return { model: keyEnv ? concealing(apiKey, chat) : chat, identity: [baseURL, model, maxTokensField] };
}

async function weightsOf({ name = '', checkpoint }: ChatModelSettings, key: string): Promise<NamedCheckpoint> {
  if (await isRunFolder(name)) return findCheckpoint(name, checkpoint);
  if (checkpoint === undefined) return { name, base: name, efforts: [] };
  throw new InputError(`${key}: a checkpoint is one of a run's, and ${name} is not a run folder.`);
}

async function fromRuntime(settings: ChatModelSettings, context: ChatModelContext): Promise<Source> {
  const { base, checkpoint, qat, draft, ...saved } = await weightsOf(settings, context.key);
  const {
    quantize = saved.quantize,
    template = saved.template,
    templateVariables = saved.templateVariables,
  } = settings;
  const chat = chatOptionsOf({ ...saved, template, templateVariables });
  const runtime = await context.runtime();
  const { directory, fingerprint } = await runtime.describe(base, { signal: context.signal });
  const format = await loadChatFormat(directory, chat);
  const sampler = onDemand(runtime, {
    base,
    checkpoint,
    qat,
    quantize,
    draft: draft ? { directory: draft } : undefined,
  });
  const wording = chat.templateFile ? await contentOf(chat.templateFile) : template;
  return {
    model: createChatModel({ model: sampler, format }),
    identity: digest([
      fingerprint,
      format.fingerprint,
      checkpoint,
      wording,
      templateVariables,
      qat,
      ...(quantize ? [quantize] : []),
    ]),
    close: sampler.close,
  };
}

/** Checks all that can be checked of a model without calling it or loading its weights. */
export async function findChatModel(settings: ChatModelSettings, context: ChatModelContext): Promise<FoundChatModel> {
  const { file, url } = settings;
  const isLocal = file === undefined && url === undefined;
  const source = await (file !== undefined
    ? fromFile(file)
    : url !== undefined
      ? fromServer(url, settings, context)
      : fromRuntime(settings, context));
  return guardSource(source, settings, isLocal);
}

/** For weights that the caller opens and closes. Of the settings, those that name a model are not read. */
export function localChatModel(
  { identity, ...weights }: ChatModelOptions & { identity: string },
  settings: ChatModelSettings,
): FoundChatModel {
  return guardSource({ model: createChatModel(weights), identity }, settings, true);
}

/** Raises the timeout at the first call, by when the model's file has set up any proxy. */
function withFetchTimeout(timeoutMs: number, model: ChatModel): ChatModel {
  let raised: Promise<void> | undefined;
  return {
    async complete(request) {
      raised ??= raiseFetchTimeout(timeoutMs);
      await raised;
      return model.complete(request);
    },
  };
}

/** For a model that is already at hand. */
export function guardSource(source: Source, settings: ChatModelSettings, isLocal: boolean): FoundChatModel {
  const { concurrency, retries, prices, maxCost, maxTotalTokens } = settings;
  const identity = JSON.stringify(source.identity);
  const { timeoutSeconds = isLocal ? LOCAL_TIMEOUT_SECONDS : undefined } = settings;
  const timeoutMs = timeoutSeconds && 1000 * timeoutSeconds;
  const isUsers = !isLocal && settings.url === undefined;
  const outlastsFetch = isUsers && timeoutMs && timeoutSeconds > FETCH_TIMEOUT_SECONDS;
  const model = outlastsFetch ? withFetchTimeout(timeoutMs, source.model) : source.model;
  return {
    identity,
    isLocal,
    open: ({ cache, ...accounts } = {}) => ({
      model: guardModel(model, {
        ...{ concurrency, retries, prices, maxCost, maxTotalTokens },
        ...accounts,
        timeoutMs,
        cache: cache === undefined ? undefined : { directory: cache, model: identity },
      }),
      close: async () => source.close?.(),
    }),
  };
}
