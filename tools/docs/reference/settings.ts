/** docs/reference/settings.md, from the recipe's JSON Schema. */
import { fileURLToPath } from 'node:url';
import { parseRecipe } from '@temperkit/pipeline';
import { valueAt } from '@temperkit/pipeline/internal';
import { code, pageOf, prose, tableOf } from './markdown.ts';

export interface Node {
  type?: string | string[];
  description?: string;
  default?: unknown;
  enum?: unknown[];
  const?: unknown;
  anyOf?: Node[];
  required?: string[];
  properties?: Record<string, Node>;
  additionalProperties?: Node | boolean;
  items?: Node | boolean;
}

interface Section {
  path: string;
  description: string;
  rows: string[][];
}

/** An object with this many keys gets a section of its own, and as many that two sections share are listed once. */
const MANY = 7;
const STATED_DEFAULT = /(?:^| )(?:By default|Default) (.+?)\.(?= [A-Z]|$)/;
const HEADINGS = ['Key', 'Takes', 'Default', 'Meaning'];

/** The schema does not hold the defaults that adapters change, so they are read off two recipes that differ in nothing else. */
const [PLAIN, ADAPTED] = [undefined, { rank: 1 }].map((lora) => {
  const data = fileURLToPath(import.meta.url);
  const stages = { sft: { data }, dpo: { data }, rl: {}, mopd: {} };
  return parseRecipe({ model: { base: 'a/b', lora }, domains: { a: { train: data, verifier: 'exact' } }, ...stages });
});

function loraNote(path: string): string {
  const [plain, adapted] = [PLAIN, ADAPTED].map((recipe) => valueAt(recipe, path.split('.')));
  return typeof adapted === 'object' || plain === adapted ? '' : `, or ${code(adapted)} with LoRA`;
}

function childrenOf(node: Node): [key: string, node: Node, isRequired: boolean][] {
  const { properties, required, additionalProperties: each, items } = node.anyOf?.find((one) => one.properties) ?? node;
  if (typeof each === 'object') return childrenOf(each).map(([key, ...rest]) => [`NAME.${key}`, ...rest]);
  if (typeof items === 'object') return childrenOf(items).map(([key, ...rest]) => [`N.${key}`, ...rest]);
  return Object.entries(properties ?? {}).map(([key, child]) => [key, child, required?.includes(key) ?? false]);
}

const sizeOf = (node: Node): number => childrenOf(node).reduce((sum, [, child]) => sum + (sizeOf(child) || 1), 0);

function valuesOf(node: Node): string[] {
  if (node.anyOf) return node.anyOf.flatMap(valuesOf);
  const listed = node.enum ?? (node.const === undefined ? undefined : [node.const]);
  return (
    listed?.map(code) ?? [node.type ?? []].flat().map((type) => ({ array: 'list', object: 'mapping' })[type] ?? type)
  );
}

function rowOf(section: string, key: string, node: Node, isRequired: boolean): string[] {
  const { description = '' } = node;
  const hasOwn = node.default !== undefined && JSON.stringify(node.default) !== '{}';
  const usual = hasOwn
    ? code(node.default) + loraNote(`${section}.${key}`)
    : (STATED_DEFAULT.exec(description)?.[1] ?? (isRequired ? 'required' : ''));
  const meaning = description.replace(STATED_DEFAULT, '').trim().replace(/\.$/, '');
  return [code(key), [...new Set(valuesOf(node))].join(', '), usual, prose(meaning)];
}

function sectionsOf(path: string, node: Node): Section[] {
  const [rows, later]: [string[][], Section[]] = [[], []];
  const visit = (prefix: string, parent: Node): void => {
    for (const [name, child, isRequired] of childrenOf(parent).filter(([key]) => key !== '$schema')) {
      const key = prefix + name;
      if (sizeOf(child) >= MANY) {
        later.push(...sectionsOf(path ? `${path}.${key}` : key, child));
      } else {
        rows.push(rowOf(path, key, child, isRequired));
        visit(`${key}.`, child);
      }
    }
  };
  visit('', node);
  return [{ path, description: node.description ?? '', rows }, ...later];
}

export function settingsPage(schema: Node): string {
  const firstIn = new Map<string, string>();
  const parts = sectionsOf('', schema).flatMap(({ path, description, rows }) => {
    const shared = [...new Set(rows.flatMap((row) => firstIn.get(row.join()) ?? []))]
      .map((other) => ({ other, same: rows.filter((row) => firstIn.get(row.join()) === other) }))
      .filter(({ same }) => same.length >= MANY);
    const own = rows.filter((row) => !shared.some(({ same }) => same.includes(row)));
    for (const row of rows) if (!firstIn.has(row.join())) firstIn.set(row.join(), path);
    const also = shared.map(({ other, same }) => {
      const anchor = other.toLowerCase().replaceAll('.', '');
      return `As in [${code(other)}](#${anchor}): ${same.map(([key]) => key).join(', ')}.`;
    });
    return [`## ${path ? code(path) : 'Top level'}`, prose(description), tableOf(HEADINGS, own), ...also];
  });
  const opening =
    'Every key of a [recipe](../guides/write-a-recipe.md). `NAME` stands for a name of your own, and `N` for a place in a list, from 0.';
  return pageOf('Settings', 'the schema in `packages/pipeline`', [opening, ...parts]);
}
