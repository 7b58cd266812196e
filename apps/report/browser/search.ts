/** Looks through a stage's chunks for attempts, and no further than it must. */
import { useEffect, useState } from 'preact/hooks';
import type { Chunk, ChunkContent, Group, Thumbnails } from '../src/report.ts';
import { type Filter, idOf, matches, mayHold } from './filter.ts';

const MOST_CHUNKS_KEPT = 100;

export interface Found {
  id: string;
  group: Group;
  index: number;
  thumbnails: Thumbnails;
}

export interface Search {
  found: Found[];
  /** `more` means that it stopped at the limit. */
  state: 'searching' | 'more' | 'done';
  error?: string;
}

const kept = new Map<string, ChunkContent>();

async function fetched(id: string): Promise<string> {
  const response = await fetch(`attempts/${id}`);
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}

async function contentOf({ id, content }: Chunk): Promise<ChunkContent> {
  const known = kept.get(id);
  if (known) return known;
  const bytes = Uint8Array.from(atob(content ?? (await fetched(id))), (character) => character.charCodeAt(0));
  const unpacked: ChunkContent = await new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')),
  ).json();
  for (const old of [...kept.keys()].slice(0, -MOST_CHUNKS_KEPT)) kept.delete(old);
  kept.set(id, unpacked);
  return unpacked;
}

async function search(chunks: readonly Chunk[], filter: Filter, limit: number, signal: AbortSignal): Promise<Search> {
  const found: Found[] = [];
  for (const chunk of chunks) {
    if (signal.aborted) break;
    const { groups, thumbnails } = await contentOf(chunk);
    for (const group of groups) {
      for (const [index, attempt] of group.attempts.entries()) {
        if (!matches(group, attempt, filter)) continue;
        if (found.length === limit) return { found, state: 'more' };
        found.push({ id: idOf(group, index), group, index, thumbnails });
      }
    }
  }
  return { found, state: 'done' };
}

/** The first `limit` attempts that pass. While a live log grows, what was found stays in view. */
export function useSearch(all: readonly Chunk[], filter: Filter, limit: number): Search {
  const chunks = all.filter((chunk) => mayHold(chunk, filter));
  const question = JSON.stringify([filter.stage, filter.step, filter.outcome, filter.text]);
  const [answer, setAnswer] = useState<Search & { question: string }>();
  useEffect(() => {
    const controller = new AbortController();
    const failed = (error: unknown): Search => ({ found: [], state: 'done', error: String(error) });
    void search(chunks, filter, limit, controller.signal)
      .catch(failed)
      .then((result) => controller.signal.aborted || setAnswer({ ...result, question }));
    return () => controller.abort();
  }, [question, limit, chunks.map(({ id }) => id).join()]);
  return answer?.question === question ? answer : { found: [], state: 'searching' };
}
