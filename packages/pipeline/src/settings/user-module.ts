import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { InputError, messageOf } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import { createJiti } from 'jiti';

/** What recipes, stages, rewards and environments import. A project that has not installed them gets the copies that are running. */
const PROVIDED = [
  ...[
    'pipeline',
    'trainer',
    'rollouts',
    'rl',
    'budget-control',
    'chat',
    'data',
    'environments',
    'environments/testing',
    'harness',
    'reward-judge',
    'sandbox',
    'core/adapters',
    'core/node',
    'core/testing',
    'core',
  ].map((name) => `@temperkit/${name}`),
  'zod',
];

function aliasesFor(file: string): Record<string, string> {
  const [theirs, ours] = [createJiti(file), createJiti(import.meta.url)];
  const aliases: Record<string, string> = {};
  for (const name of PROVIDED) {
    const url = !theirs.esmResolve(name, { try: true }) && ours.esmResolve(name, { try: true });
    if (url) aliases[name] = fileURLToPath(url);
  }
  return aliases;
}

/** Stands for a user's file among a stage's settings, so that the file may be moved but not changed. */
export const contentOf = async (file: string) => ({ content: digest([await readFile(file, 'utf8')]) });

/** The exports of a user's TypeScript or JavaScript file, read afresh. */
export async function importUserModule(file: string): Promise<Record<string, unknown>> {
  try {
    return await createJiti(file, {
      moduleCache: false,
      fsCache: false,
      interopDefault: false,
      alias: aliasesFor(file),
    }).import(file);
  } catch (error) {
    throw new InputError(`${file} could not be loaded: ${messageOf(error)}`, { cause: error });
  }
}

/** Names the file in whatever its code throws. */
export async function callIn(file: string, what: string, work: () => unknown): Promise<unknown> {
  try {
    return await work();
  } catch (cause) {
    throw new InputError(`${file}: ${what} failed: ${messageOf(cause)}`, { cause });
  }
}
