import { stat } from 'node:fs/promises';
import { InputError, type Json } from '@temperkit/core';
import { type ReadOptions, type Skipped, streamRecords } from '@temperkit/data';
import { type Document, readDocuments } from '@temperkit/environments';

/** An earlier name wins. */
const TITLE = ['title', 'name', 'id', 'url'];
const TEXT = ['text', 'contents', 'content', 'passage', 'body'];

function cellOf(fields: { readonly [column: string]: Json }, names: readonly string[]): string | undefined {
  const cells = new Map(Object.entries(fields).map(([column, value]) => [column.trim().toLowerCase(), value]));
  const value = cells.get(names.find((name) => cells.has(name)) ?? '');
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() || undefined : undefined;
}

/** A folder of Markdown and text files, or a data file with a title and a text in each row. Rows of one title are joined. */
export async function readCorpus(
  path: string,
  options: Pick<ReadOptions, 'encoding' | 'signal'> = {},
): Promise<{ documents: Document[]; skipped: Skipped[] }> {
  const found = await stat(path).catch(() => undefined);
  if (found?.isDirectory()) return { documents: await readDocuments(path, options), skipped: [] };

  const texts = new Map<string, Set<string>>();
  const skipped: Skipped[] = [];
  for await (const record of streamRecords(path, { ...options, columns: [...TITLE, ...TEXT] })) {
    options.signal?.throwIfAborted();
    if ('reason' in record) {
      skipped.push(record);
      continue;
    }
    const { line, fields } = record;
    const [name, text] = [cellOf(fields, TITLE)?.normalize('NFC'), cellOf(fields, TEXT)?.normalize('NFC')];
    if (name && text) texts.set(name, (texts.get(name) ?? new Set<string>()).add(text));
    else
      skipped.push({
        line,
        reason: `the "${name ? 'text' : 'title'}" is missing or empty (columns: ${Object.keys(fields).join(', ')}).`,
      });
  }
  if (texts.size > 0)
    return { documents: [...texts].map(([name, all]) => ({ name, text: [...all].join('\n\n') })), skipped };
  const problem = skipped[0] ? `line ${skipped[0].line}: ${skipped[0].reason}` : 'has no rows.';
  throw new InputError(`${path} ${problem} Give a folder of documents, or a file whose rows have a title and a text.`);
}
