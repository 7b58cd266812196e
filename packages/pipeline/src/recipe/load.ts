import { stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { codeOf, InputError, messageOf } from '@temperkit/core';
import { readText } from '@temperkit/data';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import type { KeyPath } from '../settings/problems.ts';
import { importUserModule } from '../settings/user-module.ts';
import { parseRecipe, type RecipeOverrides } from './parse.ts';
import type { Recipe } from './schema.ts';

/** Anything larger is a data file that was named by mistake, and would take minutes to parse. */
const MOST_MIB = 4;

/** Reads a YAML, JSON or TypeScript recipe. Its paths are relative to the file. */
export async function loadRecipe(file: string, overrides: RecipeOverrides = {}): Promise<Recipe> {
  const text = await readRecipeText(file);
  const options = { ...overrides, source: file, directory: dirname(resolve(file)) };
  if (/\.[cm]?[jt]s$/i.test(file)) return parseRecipe(await evaluateModule(file), options);

  // JSON is YAML, so one parser gives both their line numbers.
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const [error] = document.errors;
  if (error) throw new InputError(`${file} line ${lineCounter.linePos(error.pos[0]).line}: ${error.message}.`);
  const lineOf = (path: KeyPath): number | undefined => {
    const offset = offsetOf(document, path);
    return offset === undefined ? undefined : lineCounter.linePos(offset).line;
  };
  return parseRecipe(await blaming(file, () => document.toJS()), { ...options, lineOf });
}

async function readRecipeText(file: string): Promise<string> {
  const found = await stat(file).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') throw new InputError(`${file}: no such recipe file.`);
    throw new InputError(`${file} could not be read: ${messageOf(error)}`, { cause: error });
  });
  if (found.isDirectory()) throw new InputError(`${file} is a folder. Name the recipe file in it.`);
  if (found.size > MOST_MIB * 2 ** 20)
    throw new InputError(`${file} is too large: a recipe has at most ${MOST_MIB} MiB.`);
  return readText(file);
}

async function evaluateModule(file: string): Promise<unknown> {
  const { default: recipe } = await importUserModule(resolve(file));
  if (recipe === undefined) throw new InputError(`${file} has no default export. Write export default { model: … }.`);
  return blaming(file, () => (typeof recipe === 'function' ? recipe() : recipe));
}

async function blaming(file: string, work: () => unknown): Promise<unknown> {
  try {
    return await work();
  } catch (error) {
    throw new InputError(`${file}: ${messageOf(error)}`, { cause: error });
  }
}

/** Where the deepest part of `path` that the document holds is written. */
function offsetOf(document: Document, path: KeyPath): number | undefined {
  let node: unknown = document.contents;
  let offset: number | undefined;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0];
  }
  return offset;
}
