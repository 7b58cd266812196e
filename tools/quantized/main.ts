/** `npm run quantized -- CHECK WIKITEXT_FILE`: what fewer bits cost a real model, and what they save. */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { divergence } from './divergence.ts';
import { gradients } from './gradients.ts';
import { fullMemory, loraMemory } from './memory.ts';
import { moments } from './moments.ts';

const CHECKS = { divergence, gradients, moments, 'lora-memory': loraMemory, 'full-memory': fullMemory };

const [name, file] = process.argv.slice(2);
const [, check] = Object.entries(CHECKS).find(([key]) => key === name) ?? [];
if (!check || !file) {
  console.error(`Usage: npm run -s quantized -- ${Object.keys(CHECKS).join('|')} valid.txt, which is WikiText-2's`);
  process.exit(2);
}
const scratch = await mkdtemp(join(tmpdir(), 'temperkit-quantized-'));
try {
  if (!(await check({ file: resolve(process.env.INIT_CWD ?? '.', file), scratch }))) process.exitCode = 1;
} finally {
  await rm(scratch, { recursive: true });
}
