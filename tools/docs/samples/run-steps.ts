import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isRecord } from '@temperkit/core';
import { parse } from 'yaml';
import { starterProject } from '../../../apps/cli/src/recipes/starter.ts';
import { missingLine } from './output.ts';
import { MODEL } from './project.ts';
import type { Step } from './steps.ts';
import type { Terminal } from './terminal.ts';

function merged(base: unknown, over: unknown): unknown {
  if (!isRecord(base) || !isRecord(over)) return over;
  const entries = Object.entries(over).map(([key, value]) => [key, merged(base[key], value)]);
  return { ...base, ...Object.fromEntries(entries) };
}

function overStarter(fragment: string): string {
  return JSON.stringify(merged(parse(starterProject(MODEL)['recipe.yaml'] ?? ''), parse(fragment)));
}

/** `terminal` is open in `folder`. Throws at the first step that fails. */
export async function runSteps(steps: readonly Step[], folder: string, terminal: Terminal): Promise<void> {
  const write = async (file: string, text: string): Promise<void> => {
    await mkdir(dirname(join(folder, file)), { recursive: true });
    await writeFile(join(folder, file), text);
  };
  for (const step of steps) {
    if (step.kind === 'write') {
      await write(step.file, step.text);
    } else if (step.kind === 'fragment') {
      await write('fragment.json', overStarter(step.text));
      await terminal.run(`temperkit run ${join(folder, 'fragment.json')} --dry-run`).catch((cause: unknown) => {
        throw new Error(`This part of a recipe was refused:\n${step.text}`, { cause });
      });
    } else {
      let printed = '';
      for (const command of step.commands) printed += await terminal.run(command);
      const missing = missingLine(step.output ?? '', printed);
      if (missing) throw new Error(`The page shows "${missing}", but ${step.commands.at(-1)} printed:\n${printed}`);
    }
  }
}
