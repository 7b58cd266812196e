/** Which files a pattern names, by the rules of Python's `datasets`. */
import { InputError } from '@temperkit/core';

const WILDCARDS: Readonly<Record<string, string>> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };

function toRegExp(pattern: string): RegExp {
  const source = pattern.replace(/\*\*\/?|\[[^\]]+\]|[^\w/]/g, (part) => {
    if (part.length > 2 && part.startsWith('[')) return part.replaceAll('\\', '\\\\').replace(/^\[!/, '[^');
    return WILDCARDS[part] ?? `\\${part}`;
  });
  try {
    return new RegExp(`^${source}$`);
  } catch {
    throw new InputError(`${JSON.stringify(pattern)} is not a pattern of files. Check its square brackets.`);
  }
}

/** They describe a data set, and hold no rows. */
const NOT_DATA = /(?:^|\/)(?:config|dataset_infos?|dataset_dict)\.json$/;
const hiddenParts = (path: string): number => path.match(/(?:^|\/)(?:\.|__[^/]*(?=\/))/g)?.length ?? 0;

/** Sorted. A hidden file, or one in a folder such as `__MACOSX`, matches only where the pattern spells that out. */
export function matching(files: readonly string[], given: string): string[] {
  const pattern = given.replace(/(^|\/)(?:\.\/)+/g, '$1').replace(/\/+/g, '/');
  if (files.includes(pattern)) return [pattern];
  const test = toRegExp(pattern);
  const isWanted = (file: string): boolean => !NOT_DATA.test(file) && hiddenParts(file) === hiddenParts(pattern);
  return files.filter((file) => test.test(file) && isWanted(file)).sort();
}

/** The order settles a tie. */
const FORMATS = [/\.parquet\b/i, /\.arrow\b/i, /\.(?:jsonl?|ndjson)\b/i, /\.[ct]sv\b/i];

/** The files of the commonest format, since a repository may hold its rows in two. */
export function inOneFormat(files: readonly string[]): string[] {
  const groups = FORMATS.map((format) => files.filter((file) => format.test(file.slice(file.lastIndexOf('/') + 1))));
  return groups.reduce((most, group) => (group.length > most.length ? group : most));
}
