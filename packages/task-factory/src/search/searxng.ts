/** The web, through a SearXNG server's JSON API. A passage is a result's snippet: no page is fetched. */

import { InputError, messageOf, OutageError, parseInput, tryParseJson } from '@temperkit/core';
import { anySignal, retry, retryAfterMs } from '@temperkit/core/node';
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

class SearchOutage extends OutageError {
  /** What the server asked for. */
  waitMs?: number;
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

  const outage = (problem: string, waitMs?: number): SearchOutage =>
    Object.assign(new SearchOutage(`${where} ${problem}. Check the server, and run again.`), { waitMs });

  async function ask(query: string, signal?: AbortSignal): Promise<Results> {
    const request = new URL(endpoint);
    request.searchParams.set('q', query);
    request.searchParams.set('format', 'json');
    const limit = anySignal(AbortSignal.timeout(timeoutMs), signal);
    let response: Response;
    let body: string;
    try {
      response = await fetch(request, { headers, redirect: 'manual', signal: limit });
      body = await response.text();
    } catch (error) {
      signal?.throwIfAborted();
      const cause = error instanceof Error ? (error.cause ?? error) : error;
      throw outage(limit.aborted ? `gave no reply in ${timeoutMs} ms` : `cannot be reached (${messageOf(cause)})`);
    }
    const { status } = response;
    if (status === 429 || status >= 500) {
      throw outage(`answered ${status}`, retryAfterMs(response.headers.get('retry-after')));
    }
    if (status === 403) throw new InputError(`${where} answered 403. Add json to search.formats in its settings.yml.`);
    if (!response.ok)
      throw new InputError(`${where} answered ${status}. Check the address; redirects are not followed.`);
    const reply = tryParseJson(body, replySchema);
    if (!reply) throw outage('did not answer with search results in JSON');
    // Taken as "nothing found", this would mark concepts atomic and waste attempts.
    if (hasAnswer(reply, response.headers.get('server-timing'))) return reply.results;
    throw outage('found nothing, because none of its engines answered');
  }

  const waitMs = (error: unknown, retried: number): number | undefined =>
    error instanceof SearchOutage && retried < retries
      ? Math.min(error.waitMs ?? backoffMs * 2 ** retried, LONGEST_WAIT_MS)
      : undefined;

  return {
    id: where,
    async search(query, { limit, signal }) {
      const words = asWords(query);
      const passages = new Map<string, string>();
      const results = words === '' ? [] : await retry(() => ask(words, signal), { waitMs, signal });
      for (const { url, title, content } of results) {
        if (url && content?.trim()) passages.set(title?.trim() ? `${title.trim()} (${url})` : url, content.trim());
      }
      return [...passages].slice(0, limit).map(([name, text]) => ({ name, text }));
    },
  };
}
