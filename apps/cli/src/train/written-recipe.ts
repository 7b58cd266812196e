/** A recipe as `train` writes it: short, with the user's overrides in it. */
import { join } from 'node:path';
import { writeAtomic } from '@temperkit/core/node';
import { parseRecipe, type Recipe } from '@temperkit/pipeline';
import { parseOverride, valueAt, withValue } from '@temperkit/pipeline/internal';
import { stringify } from 'yaml';

export const RECIPE_YAML = 'recipe.yaml';

const HEADER = `# Written by temperkit train. To train with changes, copy it and run: temperkit run ${RECIPE_YAML} --out DIR\n`;

/** What `resolved` has at each of the keys of `written`. */
function pick(resolved: unknown, written: unknown): unknown {
  if (typeof written !== 'object' || !written || Array.isArray(written)) return resolved;
  return Object.fromEntries(Object.entries(written).map(([key, own]) => [key, pick(valueAt(resolved, [key]), own)]));
}

export class WrittenRecipe {
  readonly recipe: Recipe;
  readonly #written: unknown;
  readonly #overrides: readonly string[];

  /** `overrides` are `key=value`. They win over `written`, and over any value that is set later. */
  constructor(written: unknown, overrides: readonly string[]) {
    this.recipe = parseRecipe(written, { set: overrides, source: 'train' });
    this.#written = written;
    this.#overrides = overrides;
  }

  with(values: Record<string, unknown>): WrittenRecipe {
    const entries = Object.entries(values);
    const written = entries.reduce((root, [key, value]) => withValue(root, key.split('.'), value), this.#written);
    return new WrittenRecipe(written, this.#overrides);
  }

  /** Its paths are absolute, so a copy runs from any folder. */
  async save(directory: string): Promise<void> {
    const overrides = this.#overrides.map(parseOverride);
    const written = overrides.reduce((root, { path, value }) => withValue(root, path, value), this.#written);
    await writeAtomic(join(directory, RECIPE_YAML), HEADER + stringify(pick(this.recipe, written), { lineWidth: 0 }));
  }
}
