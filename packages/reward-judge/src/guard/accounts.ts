import { join } from 'node:path';
import { readJson, writeJson } from '@temperkit/core/node';
import { z } from 'zod';
import type { Usage } from './guard.ts';

const whole = z.number().min(0);
const usageSchema = z.object({
  formatVersion: z.literal(1),
  calls: whole,
  retries: whole,
  failures: whole,
  cached: whole,
  unsaved: whole,
  estimated: whole,
  inputTokens: whole,
  outputTokens: whole,
});

/** What a judge has used over all of a run's resumes. Money spent stays spent, so no checkpoint rolls it back. */
export interface Accounts {
  before: Omit<Usage, 'cost'> | undefined;
  /** Starts to save. Reports that come during a write are merged into the next. */
  note(usage: Usage): void;
  /** Waits for what has been noted, and throws if it could not be saved. */
  saved(): Promise<void>;
}

export async function openAccounts(directory: string): Promise<Accounts> {
  const file = join(directory, 'usage.json');
  const stored = await readJson(file, usageSchema);
  let unsaved: Usage | undefined;
  let writing = Promise.resolve();
  return {
    before: stored && usageSchema.omit({ formatVersion: true }).parse(stored),
    note(usage) {
      unsaved = usage;
      writing = writing.then(async () => {
        const latest = unsaved;
        unsaved = undefined;
        if (latest) await writeJson(file, { formatVersion: 1, ...latest });
      });
      // `saved` reports it.
      writing.catch(() => {});
    },
    saved: () => writing,
  };
}
