import { randomBytes } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type ChatRequest, createLimiter, InputError, imagesOf, type Trajectory } from '@temperkit/core';
import { type Api, type Call, newId, unixTime } from './apis/api.ts';
import { chatCompletions } from './apis/chat-completions.ts';
import { readCompletion } from './apis/completions.ts';
import { messages } from './apis/messages.ts';
import { describeModels } from './apis/models.ts';
import { responses } from './apis/responses.ts';
import { StoredItems } from './apis/stored-items.ts';
import { answerCors, parseOrigin } from './cors.ts';
import { exchange, sendJson } from './exchange.ts';
import { authorize, isLoopback, listen, readJsonBody } from './http.ts';
import { readImages } from './images.ts';
import { checkBody, checkLength, checkSize } from './prompt-size.ts';
import { Recording, type RecordingOptions } from './recording.ts';
import { Refusal } from './refusal.ts';
import type { ServedModel } from './request.ts';
import { takeSingleTurn } from './single-turn.ts';
import { promptOf } from './templating.ts';
import type { TakeTurn, TurnContext } from './turn.ts';

export const DEFAULT_LIMITS = {
  /** Calls that sample at once. */
  running: 64,
  /** Further calls that wait their turn. Any more are told 429. */
  queued: 64,
  /** For a model that reads images, the default is six times this. */
  bodyBytes: 8 * 2 ** 20,
  /** In one call. */
  images: 64,
  /** The most in a reply, whatever a request asks for. */
  maxTokens: 4096,
  /** Of the Responses items that clients may refer to. Each recorded attempt has as many of its own. */
  storedBytes: 64 * 2 ** 20,
  /** The longest that a call receives nothing. */
  keepAliveMs: 10_000,
};
/** For a request to arrive, and for a finished answer to be taken. */
const PATIENCE_MS = 60_000;
/** Clients count a prompt to learn by how much it is too long, so one of up to this many tokens is still counted. */
const MOST_COUNTED = 2 ** 15;

export interface GatewayOptions extends ServedModel {
  /** What replies call the model. A request may name any. Default `temperkit`. */
  name?: string;
  /** Default 127.0.0.1. Any but a loopback address needs `apiKey`. */
  host?: string;
  /** By default any that is free. */
  port?: number;
  apiKey?: string;
  /** The origins whose pages may call it from a browser, such as `http://localhost:5173`. By default none. */
  cors?: readonly string[];
  limits?: Partial<typeof DEFAULT_LIMITS>;
  /** For requests that do not say. */
  defaults?: Pick<ChatRequest, 'effort' | 'temperature' | 'topP'>;
  /** Called for each call that failed through no fault of its client. */
  onError?(error: unknown): void;
}

export interface RecordedAttempt {
  /** In place of the gateway's `url`. It takes `apiKey` and no other key. */
  url: string;
  apiKey: string;
  /** Ends any call under way, withdraws the URL, and returns what was recorded, if any call was answered. */
  finish(): Trajectory | undefined;
}

export interface Gateway {
  /** Anthropic's clients take it as it is, and OpenAI's with `/v1` added. */
  url: string;
  record(options: RecordingOptions): RecordedAttempt;
  close(): Promise<void>;
}

/** Whom a path serves: everyone, or one attempt. */
interface Tenant {
  key: string | undefined;
  take: TakeTurn;
  onFailure?(error: unknown): void;
  items: StoredItems;
  /** Its calls under way. */
  calls: Set<ServerResponse>;
}

const APIS = new Map<string, Api>([
  ['POST /v1/chat/completions', chatCompletions],
  ['POST /v1/responses', responses],
  ['POST /v1/messages', messages],
  ['POST /v1/messages/count_tokens', messages],
]);
const COMPLETIONS = 'POST /v1/completions';

export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const { format, contextLength, name = 'temperkit', host = '127.0.0.1', port = 0, apiKey, defaults = {} } = options;
  if (apiKey === '' || (apiKey === undefined && !isLoopback(host))) {
    throw new InputError(`On ${host} with no key, whoever reaches the port could use the model. Give an API key.`);
  }
  const origins = (options.cors ?? []).map(parseOrigin);
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  limits.bodyBytes = options.limits?.bodyBytes ?? DEFAULT_LIMITS.bodyBytes * (format.locateImages ? 6 : 1);
  const inTurn = createLimiter(limits.running);
  const created = unixTime();
  let admitted = 0;

  const once: TakeTurn = (asked, context) => {
    const { effort = defaults.effort, temperature = defaults.temperature, topP = defaults.topP } = asked;
    return takeSingleTurn(options, { ...asked, effort, temperature, topP }, context);
  };
  const tenantOf = (own: Omit<Tenant, 'items' | 'calls'>): Tenant => ({
    ...own,
    items: new StoredItems(limits.storedBytes),
    calls: new Set(),
  });
  const tenants = new Map<string | undefined, Tenant>([[undefined, tenantOf({ key: apiKey, take: once })]]);

  function admit({ calls }: Tenant, response: ServerResponse): AbortSignal {
    if (admitted >= limits.running + limits.queued) {
      throw new Refusal(429, `${admitted} calls are running or waiting. Try again shortly.`, 'rate_limit_exceeded');
    }
    const gone = new AbortController();
    admitted++;
    calls.add(response);
    response.once('close', () => {
      admitted--;
      calls.delete(response);
      gone.abort();
    });
    return gone.signal;
  }

  async function read(api: Api, body: unknown, { items }: Tenant, signal: AbortSignal, mostTokens = contextLength) {
    checkBody(options, body);
    const call = api.read(body, { name, tokenizer: format.tokenizer, items });
    checkSize(options, call.request, mostTokens);
    const images = call.request.messages.flatMap(imagesOf).length;
    if (images > 0 && !format.locateImages)
      throw new InputError(`The request has an image, and ${name} reads only text.`);
    if (images > limits.images)
      throw new InputError(`The request has ${images} images, and may have ${limits.images}.`);
    await readImages(call.request.messages, signal);
    return call;
  }

  async function chatCall(api: Api, body: unknown, tenant: Tenant, gone: AbortSignal): Promise<Call> {
    const { request, stream, writer } = await read(api, body, tenant, gone);
    const maxTokens = Math.min(limits.maxTokens, request.maxTokens ?? limits.maxTokens);
    return {
      stream,
      ping: api.ping,
      check: () => checkLength(promptOf(format, request), contextLength),
      fail: (refusal) => ({ events: writer.fail(refusal), whole: api.errorOf(refusal) }),
      async run(send, signal) {
        const context: TurnContext = {
          signal,
          onStart: (inputTokens) => send(writer.start(inputTokens)),
          onDelta: (delta) => send(writer.delta(delta)),
        };
        const { events, whole } = writer.end(
          await inTurn(() => tenant.take({ ...request, maxTokens }, context), signal),
        );
        send(events);
        return whole;
      },
    };
  }

  async function answer(
    request: IncomingMessage,
    response: ServerResponse,
    attempt: string | undefined,
    route: string,
  ) {
    const tenant = tenants.get(attempt);
    if (!tenant) throw new Refusal(404, 'There is no such attempt, or it has ended.');
    authorize(request.headers, tenant.key);
    const models = /^GET \/v1\/models(?:\/(.*))?$/.exec(route);
    if (models) return sendJson(response, 200, describeModels(name, created, models[1]));
    const api = APIS.get(route);
    if (!api && route !== COMPLETIONS) {
      throw new Refusal(404, `The routes are ${[...APIS.keys(), COMPLETIONS].join(', ')} and GET /v1/models.`);
    }
    if (!api && attempt) throw new Refusal(400, 'Only conversations can be recorded. Use /v1/chat/completions.');

    const signal = admit(tenant, response);
    const body = await readJsonBody(request, limits.bodyBytes);
    if (route.endsWith('count_tokens')) {
      const { request: asked } = await read(messages, body, tenant, signal, Math.max(2 * contextLength, MOST_COUNTED));
      return sendJson(response, 200, { input_tokens: promptOf(format, asked).length });
    }
    try {
      const call = api
        ? await chatCall(api, body, tenant, signal)
        : readCompletion(body, options, { ...defaults, name, maxTokens: limits.maxTokens, inTurn });
      await exchange(call, response, signal, limits.keepAliveMs);
    } catch (error) {
      tenant.onFailure?.(error);
      throw error;
    }
  }

  const server = createServer({ requestTimeout: PATIENCE_MS }, async (request, response) => {
    const [, attempt, path] = /^(?:\/attempts\/(\w+))?([^?]*)/.exec(request.url ?? '') ?? [];
    const route = `${request.method} ${path}`;
    try {
      if (!answerCors(request, response, origins, apiKey)) await answer(request, response, attempt, route);
    } catch (error) {
      if (response.destroyed) return;
      const refusal = Refusal.of(error);
      if (refusal.status >= 500) options.onError?.(error);
      const api = APIS.get(route) ?? (request.headers['anthropic-version'] ? messages : chatCompletions);
      if (!response.headersSent) sendJson(response, refusal.status, api.errorOf(refusal));
    }
    response.setTimeout(PATIENCE_MS, () => response.destroy());
  });
  const url = await listen(server, host, port);

  return {
    url,
    record(settings) {
      const [id, key] = [newId(''), `tk-${randomBytes(24).toString('base64url')}`];
      const recording = new Recording(options, settings);
      const tenant = tenantOf({
        key,
        take: (asked, context) => recording.take(asked, context),
        onFailure: (error) => recording.onFailure(error),
      });
      tenants.set(id, tenant);
      return {
        url: `${url}/attempts/${id}`,
        apiKey: key,
        finish() {
          tenants.delete(id);
          for (const call of tenant.calls) call.destroy();
          return recording.trajectory();
        },
      };
    },
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
