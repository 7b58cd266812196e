/** The web, through a SearXNG server's JSON API. A passage is a result's snippet: no page is fetched. */
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf, OutageError, parseInput } from '@temperkit/core';
import { z } from 'zod';
import type { Search } from './search.ts';

const LONGEST_WAIT_MS = 60_000;

const optionsSchema = z.strictObject({
  /** The server, with or without `/search`. */
  url: z
    .url({ protocol: /^https?$/, error: 'expected an address that starts with http:// or https://', abort: true })
    .refine(
      (url) => !new URL(url).username && !new URL(url).password,
      'put credentials in headers, not in the address',
    ),
  headers: z.record(z.string(), z.string()).default({}),
  timeoutMs: z.int().positive().default(20_000),
  retries: z.int().min(0).default(3),
  /** Before the first retry, unless the server says how long. It doubles. */
  backoffMs: z.number().min(0).default(1000),
});

export type SearxngOptions = z.input<typeof optionsSchema>;

const replySchema = z.object({
  results: z.array(z.object({ url: z.string().nullish(), title: z.string().nullish(), content: z.string().nullish() })),
  unresponsive_engines: z.array(z.unknown()).default([]),
});

type Results = z.output<typeof replySchema>['results'];

/** SearXNG obeys a word that starts with one of these: `!!g` redirects, `:fr` sets the language, `<3` the timeout. */
const asWords = (query: string): string => query.replace(/(?<!\S)[!:<?]+/g, '').trim();

function resultsIn(body: string): z.output<typeof replySchema> | undefined {
  try {
    return replySchema.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

/**
 * The reply lists only the engines that failed. Those that answered are in the `Server-Timing` header, as `total_0_NAME`.
 * Where a proxy has dropped it, engines that were suspended before this query say nothing about the others.
 */
function hasAnswer({ results, unresponsive_engines: failed }: z.output<typeof replySchema>, timing: string | null) {
  if (results.length > 0 || failed.length === 0) return true;
  if (timing?.includes('render;dur=')) return /\btotal_\d+_/.test(timing);
  return failed.every((engine) => String(engine).includes('Suspended'));
}

export function searxngSearch(options: SearxngOptions): Search {
  const { url, headers, timeoutMs, retries, backoffMs } = parseInput(optionsSchema, options, 'SearXNG');
  const endpoint = new URL(url);
  endpoint.pathname = endpoint.pathname.replace(/(?:\/search)?\/*$/, '/search');
  const where = `SearXNG at ${endpoint.origin}${endpoint.pathname}`;

  /** The results, or a failure that may pass. */
  async function ask(query: string, signal?: AbortSignal): Promise<Results | { problem: string; waitMs?: number }> {
    const request = new URL(endpoint);
    request.searchParams.set('q', query);
    request.searchParams.set('format', 'json');
    const limit = AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])]);
    let response: Response;
    let body: string;
    try {
      response = await fetch(request, { headers, redirect: 'manual', signal: limit });
      body = await response.text();
    } catch (error) {
      signal?.throwIfAborted();
      const cause = error instanceof Error ? (error.cause ?? error) : error;
      return {
        problem: limit.aborted ? `gave no reply in ${timeoutMs} ms` : `cannot be reached (${messageOf(cause)})`,
      };
    }
    const { status } = response;
    if (status === 429 || status >= 500) {
      return { problem: `answered ${status}`, waitMs: 1000 * Number(response.headers.get('retry-after')) || undefined };
    }
    if (status === 403) throw new InputError(`${where} answered 403. Add json to search.formats in its settings.yml.`);
    if (!response.ok)
      throw new InputError(`${where} answered ${status}. Check the address; redirects are not followed.`);
    const reply = resultsIn(body);
    if (!reply) return { problem: 'did not answer with search results in JSON' };
    // Taken as "nothing found", this would mark concepts atomic and waste attempts.
    const isAnswered = hasAnswer(reply, response.headers.get('server-timing'));
    return isAnswered ? reply.results : { problem: 'found nothing, because none of its engines answered' };
  }

  async function persist(query: string, signal?: AbortSignal): Promise<Results> {
    for (let retry = 0; ; retry++) {
      const reply = await ask(query, signal);
      if (Array.isArray(reply)) return reply;
      if (retry === retries) throw new OutageError(`${where} ${reply.problem}. Check the server, and run again.`);
      await sleep(Math.min(reply.waitMs ?? backoffMs * 2 ** retry, LONGEST_WAIT_MS), undefined, { signal });
    }
  }

  return {
    id: where,
    async search(query, { limit, signal }) {
      const words = asWords(query);
      const passages = new Map<string, string>();
      for (const { url, title, content } of words === '' ? [] : await persist(words, signal)) {
        if (url && content?.trim()) passages.set(title?.trim() ? `${title.trim()} (${url})` : url, content.trim());
      }
      return [...passages].slice(0, limit).map(([name, text]) => ({ name, text }));
    },
  };
}
