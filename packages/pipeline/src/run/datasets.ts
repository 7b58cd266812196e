/** A run keeps the commit that each of its data sets had when it began, wherever their branches go. */
import { join } from 'node:path';
import { readJson, writeJson } from '@temperkit/core/node';
import { fetchDataset, formatDatasetAddress, isDatasetAddress, parseDatasetAddress } from '@temperkit/hub';
import { z } from 'zod';
import { watchedReading } from '../data/each-row.ts';
import { dataFilesOf } from '../recipe/data-files.ts';
import { withValues } from '../recipe/defaults.ts';
import type { Recipe } from '../recipe/schema.ts';
import type { LoadContext } from './inputs.ts';

const FILE = 'datasets.json';
const fileSchema = z.object({ formatVersion: z.literal(1), commits: z.record(z.string(), z.string()) });

/** By `OWNER/NAME@REVISION`. */
export type Commits = Record<string, string>;

/** Fetches a recipe's data sets, and returns it with their commits in place of branches and tags. */
export async function pinDatasets(
  recipe: Recipe,
  { saved, signal, emit }: Pick<LoadContext, 'saved' | 'signal' | 'emit'>,
): Promise<{ recipe: Recipe; commits: Commits }> {
  const hasTrained = saved && Object.keys(saved.stages).length > 0;
  const commits = (hasTrained && (await readJson(join(saved.directory, FILE), fileSchema))?.commits) || {};
  const pinned: Record<string, string> = {};
  for (const { path, file } of dataFilesOf(recipe).filter(({ file }) => isDatasetAddress(file))) {
    const address = parseDatasetAddress(file);
    const key = `${address.name}@${address.revision}`;
    const at = (revision: string): string => formatDatasetAddress({ ...address, revision });
    const { commit } = await fetchDataset(at(commits[key] ?? address.revision), watchedReading(file, { signal, emit }));
    commits[key] = commit;
    pinned[path.join('.')] = at(commit);
  }
  return { recipe: withValues(recipe, pinned), commits };
}

export async function saveCommits(directory: string, commits: Commits): Promise<void> {
  if (Object.keys(commits).length > 0) await writeJson(join(directory, FILE), { formatVersion: 1, commits });
}
