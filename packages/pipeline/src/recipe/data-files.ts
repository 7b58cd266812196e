import type { Split } from '../settings/common.ts';
import type { KeyPath } from '../settings/problems.ts';
import type { Recipe } from './schema.ts';

export interface DataFile {
  path: KeyPath;
  file: string;
  /** What the key holds, which is the split that it reads of a data set on the hub unless another is named. */
  split: Split;
  /** Changes the recipe in place. */
  replace(file: string): void;
}

/** Every key of a recipe that names a data file. */
export function dataFilesOf(recipe: Pick<Recipe, 'sft' | 'dpo' | 'draft' | 'domains'>): DataFile[] {
  const found: DataFile[] = [];
  const add = (holder: object | undefined, split: Split, ...path: KeyPath): void => {
    const key = String(path.at(-1));
    const file: unknown = holder && Reflect.get(holder, key);
    if (typeof file === 'string')
      found.push({ path, file, split, replace: (next) => void Object.assign(holder ?? {}, { [key]: next }) });
  };
  for (const key of ['sft', 'dpo', 'draft'] as const) {
    const section = recipe[key];
    for (const index of section?.data?.keys() ?? []) add(section?.data, 'train', key, 'data', index);
    add(section, 'validation', key, 'validation');
  }
  for (const [name, domain] of Object.entries(recipe.domains)) {
    for (const split of ['train', 'validation', 'test'] as const) add(domain, split, 'domains', name, split);
    add(domain.judge, 'test', 'domains', name, 'judge', 'calibration');
  }
  return found;
}
