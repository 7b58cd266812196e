/** HTTP with retries that know which calls may be repeated. */
import { codeOf, InputError, issuesOf, messageOf, OutageError, TemperkitError } from '@temperkit/core';
import { retry, retryAfterMs } from '@temperkit/core/node';
import { Agent, fetch, type Response } from 'undici';
import { z } from 'zod';

export interface ServerOptions {
  /** There is no default. */
  url: string;
  apiKey?: string;
  /** What the server calls the model. By default the `base` that is opened. */
  model?: string;
  /** Finds a folder with a base's config.json and tokenizer. By default a base is such a folder. */
  resolve?(base: string, signal: AbortSignal | undefined): Promise<string>;
  /** How long a call that keeps failing is tried again. Default 120,000. */
  patienceMs?: number;
  /** How long the server may be silent in a call, which then counts as failed. Default 3,600,000. */
  timeoutMs?: number;
}

export interface CallOptions {
  body?: unknown;
  signal?: AbortSignal;
  /** For a call that changes weights. It is sent again only if it cannot have arrived, or was turned away. */
  once?: boolean;
  /** Statuses that the caller reads for itself. */
  expected?: readonly number[];
}

/** Those of Tinker's own client, and SkyRL's 425 for a checkpoint that is still being written. */
const isPassing = (status: number): boolean => [408, 409, 425, 429].includes(status) || status >= 500;
const TURNED_AWAY = [425, 429];
const NEVER_SENT = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];
const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [100, 10_000];

/** A failure that may pass. */
class FailedCall extends TemperkitError {
  mayHaveRun = true;
  /** What the server asked for. */
  waitMs?: number;
}

export class Server {
  /** For messages. */
  readonly name: string;
  readonly #url: string;
  readonly #key: string | undefined;
  readonly #headers: Record<string, string>;
  readonly #patienceMs: number;
  /** Node's own `fetch` gives up after 300 s, which is just as long as SkyRL keeps a poll waiting. */
  readonly #dispatcher: Agent;

  constructor(kind: string, options: ServerOptions, header: (key: string) => string[]) {
    const { url, apiKey, patienceMs = 120_000, timeoutMs = 3_600_000 } = options;
    const parsed = URL.canParse(url) ? new URL(url) : undefined;
    if (!parsed?.protocol.startsWith('http') || parsed.password || parsed.search) {
      throw new InputError(`The url of ${kind} must be like http://127.0.0.1:8000, with no password or query in it.`);
    }
    if (apiKey && !/^[!-~]+$/.test(apiKey)) throw new InputError(`The key for ${kind} holds a space or a line break.`);
    this.name = `${kind} at ${parsed.origin}`;
    this.#url = url.replace(/\/+(v1\/*)?$/, '');
    this.#key = apiKey;
    this.#headers = { 'content-type': 'application/json', ...(apiKey && Object.fromEntries([header(apiKey)])) };
    this.#patienceMs = patienceMs;
    this.#dispatcher = new Agent({ headersTimeout: timeoutMs, bodyTimeout: timeoutMs });
  }

  async json<T>(schema: z.ZodType<T>, path: string, options: CallOptions = {}): Promise<T> {
    return this.parse(schema, path, (await this.call(path, options, (response) => response.text())).value);
  }

  parse<T>(schema: z.ZodType<T>, path: string, text: string): T {
    try {
      return schema.parse(JSON.parse(text));
    } catch (cause) {
      const why = cause instanceof z.ZodError ? issuesOf(cause) : 'it is not JSON';
      throw new TemperkitError(`${this.name} gave an answer to ${path} that was not understood: ${why}`);
    }
  }

  /** `read` is part of the attempt, so a connection that breaks in the middle of an answer is tried again too. */
  async call<T>(
    path: string,
    { body, signal, once, expected = [] }: CallOptions,
    read: (response: Response) => Promise<T>,
  ): Promise<{ status: number; value: T }> {
    const send = async (): Promise<{ status: number; value: T }> => {
      try {
        const sent = body === undefined ? {} : { method: 'POST', body: JSON.stringify(body) };
        const response = await fetch(this.#url + path, {
          ...sent,
          headers: this.#headers,
          redirect: 'manual',
          signal,
          dispatcher: this.#dispatcher,
        });
        const { ok, status } = response;
        if (ok || expected.includes(status)) return { status, value: await read(response) };
        throw await this.#refusal(path, response);
      } catch (error) {
        signal?.throwIfAborted();
        if (TemperkitError.is(error)) throw error;
        const cause = (error instanceof Error && error.cause) || error;
        const mayHaveRun = !NEVER_SENT.includes(codeOf(cause) ?? '');
        throw Object.assign(new FailedCall(messageOf(cause) || `${codeOf(cause)}`), { mayHaveRun });
      }
    };
    let deadline: number | undefined;
    const waitMs = (failure: unknown, retries: number): number => {
      if (!(failure instanceof FailedCall)) throw failure;
      if (once && failure.mayHaveRun) {
        throw new OutageError(
          `${this.name} may or may not have run ${path} (${failure.message}), so it was not sent again. ` +
            'Resume from the last checkpoint.',
        );
      }
      deadline ??= performance.now() + this.#patienceMs;
      const ms = failure.waitMs ?? Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** retries) * (0.5 + Math.random() / 2);
      if (performance.now() + ms > deadline) throw new OutageError(`${this.name} failed ${path}: ${failure.message}`);
      return ms;
    };
    return retry(send, { waitMs, signal });
  }

  async #refusal(path: string, response: Response): Promise<FailedCall> {
    const { status, headers } = response;
    const text = await response.text();
    const reason = `${status} ${(this.#key ? text.replaceAll(this.#key, '[the key]') : text).slice(0, 500)}`.trim();
    if (!isPassing(status)) throw new InputError(`${this.name} refused ${path}: ${reason}`);
    const waitMs = retryAfterMs(headers.get('retry-after'));
    return Object.assign(new FailedCall(reason), { mayHaveRun: !TURNED_AWAY.includes(status), waitMs });
  }
}
