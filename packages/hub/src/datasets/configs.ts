/** A repository's configs and splits: as its card lists them, or else as its files' names show, like `datasets`. */
import { parseInput } from '@temperkit/core';
import { z } from 'zod';
import { type ClassNames, classNamesIn } from './features.ts';
import { inOneFormat, matching } from './patterns.ts';

type Splits = Map<string, string[]>;

export interface Config {
  name: string;
  isDefault: boolean;
  /** Each split's files, in order. It is computed on demand, since there may be thousands of configs. */
  splits(): Splits;
  classNames: ClassNames;
}

const oneOrMore = <T extends z.ZodType>(item: T) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
const text = z.union([z.string(), z.number()]).transform(String);
const dataFiles = z.union([
  oneOrMore(z.string()).transform((path) => [{ split: 'train', path }]),
  z.array(z.object({ split: text, path: oneOrMore(z.string()) })),
]);
const cardSchema = z.object({
  configs: z
    .array(
      z.union([
        z.object({
          config_name: text,
          data_files: dataFiles.nullish(),
          data_dir: z.string().nullish(),
          default: z.boolean().nullish(),
        }),
        // Old cards list only the names, which say nothing of files.
        text.transform(() => []),
      ]),
    )
    .nullish(),
  dataset_info: oneOrMore(z.object({ config_name: text.nullish(), features: z.unknown().optional() })).catch([]),
});

const KEYWORDS = {
  train: ['train', 'training'],
  validation: ['validation', 'valid', 'dev', 'val'],
  test: ['test', 'testing', 'eval', 'evaluation'],
};
const GAP = '[-._ 0-9]';
const SHARD = /^data\/([^/]+)-\d{5}-of-\d{5}[^/]*\.[^/]*$/;

function grouped(files: readonly string[], keyOf: (file: string) => string | undefined): Splits {
  const groups: Splits = new Map();
  for (const file of files) {
    const key = keyOf(file);
    if (key === undefined) continue;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(file);
  }
  return groups;
}

/** The first of these that finds a file: shards in `data/`, a split in a folder's name, in a file's name, or all as train. */
function inferSplits(files: readonly string[], folder: string): Splits {
  const all = matching(files, `${folder}**`).filter((file) => inOneFormat([file]).length > 0);
  const inside = (file: string): string => file.slice(folder.length);
  const byKeyword = (...endings: string[]): Splits =>
    new Map(
      Object.entries(KEYWORDS).flatMap(([split, words]) => {
        // The order of the tests is that of the files.
        const tests = words.flatMap((word) =>
          ['(?:^|/)', GAP].flatMap((start) => endings.map((ending) => new RegExp(start + word + ending))),
        );
        const found = new Set(tests.flatMap((test) => all.filter((file) => test.test(inside(file)))));
        return found.size > 0 ? [[split, [...found]] as const] : [];
      }),
    );
  const layouts = [
    grouped(all, (file) => SHARD.exec(inside(file))?.[1]),
    byKeyword('/', `${GAP}[^/]*/`),
    byKeyword(`${GAP}[^/]*$`),
  ];
  return layouts.find(({ size }) => size > 0) ?? grouped(all, () => 'train');
}

/** How the hub's Parquet copy of a data set keeps a shard: `CONFIG/SPLIT/0000.parquet`. No card lists those. */
const CONVERTED = /^[^/]+\/[^/]+\/\d{4}\.parquet$/;

function convertedConfigs(files: readonly string[]): Config[] {
  return [...grouped(files, (file) => file.split('/')[0])].map(([name, own]) => ({
    name,
    isDefault: name === 'default',
    splits: () => grouped(own, (file) => file.split('/')[1]),
    classNames: new Map(),
  }));
}

export function configsOf(files: readonly string[], metadata: unknown, place: string): Config[] {
  const card = parseInput(
    cardSchema,
    metadata,
    place,
    'Name the files themselves, as in hf://datasets/OWNER/NAME/PATH.',
  );
  const listed = card.configs?.flat() ?? [];
  const visible = matching(files, '**');
  if (visible.length > 0 && visible.every((file) => CONVERTED.test(file))) return convertedConfigs(visible);
  const configs: typeof listed = listed.length > 0 ? listed : [{ config_name: 'default' }];
  return configs.map(({ config_name: name, data_files: patterns, data_dir: directory, default: isDefault }) => {
    const folder = `${directory ?? ''}/`.replace(/^(?:\.?\/)+/, '').replace(/\/+$/, '/');
    const named = (paths: string[]): string[] => [...new Set(paths.flatMap((path) => matching(files, folder + path)))];
    const infos = card.dataset_info;
    const isSole = listed.length === 0 && infos.length === 1;
    const info = infos.find(({ config_name: own }) => isSole || (own ?? 'default') === name);
    return {
      name,
      isDefault: Boolean(isDefault) || name === 'default',
      splits: () =>
        patterns ? new Map(patterns.map(({ split, path }) => [split, named(path)])) : inferSplits(files, folder),
      classNames: classNamesIn(info?.features),
    };
  });
}
