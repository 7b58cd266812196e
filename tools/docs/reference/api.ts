/** docs/reference/api: an index of the packages, and a page of each one's exports. */
import { join, posix } from 'node:path';
import { z } from 'zod';
import { listPackages, type Package, ROOT } from '../../release/workspace.ts';
import { type Export, readExports } from './declarations.ts';
import { code, pageOf, prose, tableOf } from './markdown.ts';

const targetsSchema = z.object({ '@temperkit/source': z.string(), import: z.object({ types: z.string() }) });
const shortName = (name: string): string => name.replace('@temperkit/', '');
const linkTo = (name: string): string => `[${code(shortName(name))}](${shortName(name)}.md)`;

function entriesOf({ name, folder, exports }: Package): { specifier: string; file: string }[] {
  return Object.entries(exports).flatMap(([path, targets]) => {
    const source = targetsSchema.safeParse(targets).data?.['@temperkit/source'];
    // `internal` is shared between our own packages, and is no API.
    return source && path !== './internal'
      ? { specifier: posix.join(name, path), file: join(ROOT, folder, source) }
      : [];
  });
}

function partsOf(exports: readonly Export[]): string[] {
  const isType = ({ declaration }: Export): number => Number(/^(interface|type) /.test(declaration));
  return exports
    .toSorted((a, b) => isType(a) - isType(b) || a.name.localeCompare(b.name, 'en'))
    .flatMap(({ name, comment, declaration }) => [
      `### ${code(name)}`,
      prose(comment),
      `\`\`\`ts\n${declaration}\n\`\`\``,
    ]);
}

/** By their file names. */
export function apiPages(): Record<string, string> {
  const packages = listPackages()
    .filter((one) => entriesOf(one).length > 0)
    .sort((a, b) => a.name.localeCompare(b.name, 'en'));
  const exportsOf = readExports(packages.flatMap(entriesOf).map(({ file }) => file));
  const pages = packages.map((one) => {
    const { name, description, folder } = one;
    const parts = entriesOf(one).flatMap(({ specifier, file }) => [
      `## ${code(specifier)}`,
      ...partsOf(exportsOf(file)),
    ]);
    const opening = `${prose(description)}. [Its README](../../../${folder}/README.md) has an example.`;
    return [`${shortName(name)}.md`, pageOf(name, `the source in ${code(folder)}`, [opening, ...parts])];
  });
  const rows = packages.map(({ name, description, dependencies }) => {
    const needed = packages.filter((other) => other.name in dependencies).map((other) => shortName(other.name));
    return [linkTo(name), prose(description), needed.join(', ')];
  });
  const index = pageOf('Packages', "the packages' manifests", [
    tableOf(['`@temperkit/`', 'What it does', 'Needs'], rows),
  ]);
  return { 'README.md': index, ...Object.fromEntries(pages) };
}
