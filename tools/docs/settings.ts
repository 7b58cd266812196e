/** docs/settings.md, from the recipe's JSON Schema. */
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
}

interface Section {
  path: string;
  description: string;
  rows: string[][];
}

/** An object with this many keys gets a section of its own, and as many that two sections share are listed once. */
const MANY = 7;
const STATED_DEFAULT = /(?:^| )(?:By default|Default) (.+?)\.(?= [A-Z]|$)/;
const code = (value: unknown): string => `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;

function childrenOf(node: Node): [key: string, node: Node, isRequired: boolean][] {
  const { properties, required, additionalProperties: each } = node.anyOf?.find((one) => one.properties) ?? node;
  if (typeof each === 'object') return childrenOf(each).map(([key, ...rest]) => [`NAME.${key}`, ...rest]);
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

function rowOf(key: string, node: Node, isRequired: boolean): string[] {
  const { description = '' } = node;
  const hasOwn = node.default !== undefined && JSON.stringify(node.default) !== '{}';
  const usual = hasOwn ? code(node.default) : (STATED_DEFAULT.exec(description)?.[1] ?? (isRequired ? 'required' : ''));
  const meaning = description.replace(STATED_DEFAULT, '').trim().replace(/\.$/, '');
  return [code(key), [...new Set(valuesOf(node))].join(', '), usual, meaning];
}

function sectionsOf(path: string, node: Node): Section[] {
  const [rows, later]: [string[][], Section[]] = [[], []];
  const visit = (prefix: string, parent: Node): void => {
    for (const [name, child, isRequired] of childrenOf(parent).filter(([key]) => key !== '$schema')) {
      const key = prefix + name;
      if (sizeOf(child) >= MANY) {
        later.push(...sectionsOf(path ? `${path}.${key}` : key, child));
      } else {
        rows.push(rowOf(key, child, isRequired));
        visit(`${key}.`, child);
      }
    }
  };
  visit('', node);
  return [{ path, description: node.description ?? '', rows }, ...later];
}

function tableOf(rows: readonly string[][]): string {
  const all = [['Key', 'Takes', 'Default', 'Meaning'], ['---', '---', '---', '---'], ...rows];
  return all.map((row) => `| ${row.join(' | ')} |`).join('\n');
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
    return [`## ${path ? code(path) : 'Top level'}`, description, own.length > 0 ? tableOf(own) : '', ...also];
  });
  const opening =
    'Every key of a [recipe](recipes.md). `npm run docs` writes this page from the schema in `packages/pipeline`.';
  return `${['# Settings', opening, ...parts].filter(Boolean).join('\n\n')}\n`;
}
