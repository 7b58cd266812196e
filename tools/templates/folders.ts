import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { pythonWith, TRANSFORMERS } from '../peers.ts';

/** They need an older numpy than the other peers, so they have a folder of their own. */
const MISTRAL_PACKAGES = ['mistral-common==1.13.1', 'sentencepiece==0.2.1', 'protobuf==6.33.0'];

const pathOf = (name: string): string => fileURLToPath(new URL(name, import.meta.url));
export const python = pythonWith([...TRANSFORMERS, 'trl']);

/** Writes a tokenizer's folder for each published chat template. Returns the kind of each one's tokenizer, by name. */
export function writeFolders(directory: string): Record<string, string> {
  const site = pathOf('../../.cache/mistral-common');
  if (!existsSync(site)) {
    execFileSync(python, ['-m', 'pip', 'install', '--quiet', '--target', site, ...MISTRAL_PACKAGES], {
      stdio: ['ignore', 2, 2],
    });
  }
  return JSON.parse(
    execFileSync(python, [pathOf('folders.py'), directory, site], { encoding: 'utf8', stdio: ['ignore', 'pipe', 2] }),
  );
}
