import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, messageOf } from '@temperkit/core';
import { readText } from '@temperkit/data';
import type { Document } from './library.ts';

const TEXT_FILE = /\.(?:md|mdx|markdown|txt|text|rst)$/i;
const PASSED_OVER = /^(?:\.|~\$|node_modules$|__MACOSX$)/;

/** Paths with `/`, in an order that is the same on every system. A link that leads back is followed once. */
async function* textFiles(root: string, prefix: string, visited: Set<string>): AsyncGenerator<string> {
  const folder = await realpath(join(root, prefix));
  if (visited.has(folder)) return;
  visited.add(folder);
  for (const name of (await readdir(folder)).sort()) {
    if (PASSED_OVER.test(name)) continue;
    const isText = TEXT_FILE.test(name);
    // A broken link matters only if it should have been a document.
    const found = await stat(join(folder, name)).catch((error: unknown) =>
      isText ? Promise.reject(error) : undefined,
    );
    if (found?.isDirectory()) yield* textFiles(root, `${prefix}${name}/`, visited);
    else if (found?.isFile() && isText) yield `${prefix}${name}`;
  }
}

/** The Markdown and text files in a folder and below it, named by their paths. Hidden and empty files are left out. */
export async function readDocuments(folder: string, options: { encoding?: string } = {}): Promise<Document[]> {
  const documents: Document[] = [];
  try {
    for await (const path of textFiles(folder, '', new Set())) {
      const text = (await readText(join(folder, path), options)).trim();
      if (text !== '') documents.push({ name: path.normalize('NFC'), text });
    }
  } catch (cause) {
    if (InputError.is(cause)) throw cause;
    throw new InputError(`${folder} cannot be read as a folder of documents: ${messageOf(cause)}.`, { cause });
  }
  if (documents.length > 0) return documents;
  throw new InputError(`${folder} has no Markdown or text files. Save PDF, Word and HTML documents as .md or .txt.`);
}
