import { InputError } from '@temperkit/core';
import type { DatasetAddress } from './address.ts';
import type { Config } from './configs.ts';
import type { ClassNames } from './features.ts';
import { inOneFormat, matching } from './patterns.ts';

const MOST_LISTED = 60;
const READABLE = /\.(?:parquet|(?:jsonl?|ndjson|[ct]sv)(?:\.gz)?)$/i;

function listOf(names: readonly string[]): string {
  const rest = names.length > MOST_LISTED ? ` and ${names.length - MOST_LISTED} more` : '';
  return `${names.slice(0, MOST_LISTED).join(', ') || 'none'}${rest}`;
}

function chooseConfig(label: string, configs: readonly Config[], wanted: string | undefined): Config {
  const isChosen = ({ name, isDefault }: Config) => (wanted ? name === wanted : isDefault || configs.length === 1);
  const config = configs.find(isChosen);
  if (config) return config;
  const names = configs.map(({ name }) => name);
  throw new InputError(
    `${label} has ${wanted ? `no config "${wanted}"` : 'no default config'}. Its configs: ${listOf(names)}. ` +
      `Name one in the address, as in ?config=${names[0] ?? 'CONFIG'}.`,
  );
}

function filesOfSplit(label: string, config: Config, wanted: string): string[] {
  const splits = config.splits();
  const found = splits.get(wanted);
  if (found || splits.size === 0) return found ?? [];
  const names = [...splits.keys()];
  const fix =
    String(names) === 'train'
      ? "To test on a part of it, use a recipe's holdOut, or a share as its validation."
      : `Name one in the address, as in ?split=${names.find((name) => name !== 'train')}.`;
  throw new InputError(`${label} has no split "${wanted}". Its splits: ${listOf(names)}. ${fix}`);
}

/** The files that an address names, and what their class labels are called. */
export function selectFiles(
  label: string,
  { name, path, config: wanted, split = 'train' }: DatasetAddress,
  all: readonly string[],
  configs: readonly Config[],
): { paths: string[]; classNames: ClassNames } {
  const visible = (): string => `Its files: ${listOf(matching(all, '**'))}.`;
  if (path) {
    const matched = matching(all, path);
    const paths = matched.length === 1 ? matched : inOneFormat(matched);
    const [first] = paths;
    if (first === undefined) {
      const fix = 'For a folder, write FOLDER/*, and for a config or a split, ?config=CONFIG&split=SPLIT.';
      throw new InputError(`${label} names no data file. ${fix} ${visible()}`);
    }
    const holds = ({ splits }: Config): boolean => [...splits().values()].some((files) => files.includes(first));
    return {
      paths,
      classNames: configs.find((config) => config.classNames.size > 0 && holds(config))?.classNames ?? new Map(),
    };
  }

  const config = chooseConfig(label, configs, wanted);
  const paths = inOneFormat(filesOfSplit(label, config, split));
  if (paths.length > 0 && paths.every((file) => READABLE.test(file))) return { paths, classNames: config.classNames };
  throw new InputError(
    `${label}: the split "${split}" is not kept as Parquet, JSON, JSONL, CSV or TSV, plain or in gzip. ${visible()} ` +
      `The hub's Parquet copy, if it has made one, is hf://datasets/${name}@~parquet.`,
  );
}
