/** Each format's divergence from transformers in f32, beside that of the llama.cpp format that it races. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { QUANTIZE_FORMATS } from '@temperkit/core';
import { targetOf } from '../../packages/engine/src/draft/target.ts';
import { LocalRuntime } from '../../packages/engine/src/local-runtime.ts';
import { runFeeds } from '../../packages/engine/src/sampling/decode-step.ts';
import { ModelFolder } from '../../packages/engine/src/storage/model-folder.ts';
import { pythonWith, TRANSFORMERS } from '../peers.ts';
import { type Check, corpusIn } from './check.ts';

const WINDOWS = 24;
const pathOf = (name: string) => fileURLToPath(new URL(name, import.meta.url));

/** For each window: its ids, and then each format's logits over its second half, as llama-perplexity takes them. */
async function* logitsOf(base: string, windows: number[][]): AsyncGenerator<Buffer> {
  const runtime = new LocalRuntime();
  const { ops } = await runtime.device();
  const models = await Promise.all(QUANTIZE_FORMATS.map((quantize) => runtime.open({ base, quantize })));
  const networks = models.map(({ weights }) => targetOf(ops, new ModelFolder(base), weights).network);
  for (const tokens of windows) {
    yield Buffer.from(Int32Array.of(tokens.length, ...tokens).buffer);
    for (const network of networks) {
      const feed = { caches: network.createCaches(), position: 0, tokens, outputs: tokens.length / 2 };
      yield* runFeeds(ops, network, [feed], (logits) => [Buffer.from(logits.dataSync().buffer)]) ?? [];
      for (const cache of feed.caches) cache.dispose();
    }
  }
  await runtime.close();
}

export const divergence: Check = async ({ file, scratch }) => {
  const { directory, heldOut } = await corpusIn(file);
  // The GGUF files are written beside it.
  const folder = join(scratch, 'model');
  await symlink(directory, folder);
  const python = spawn(
    pythonWith([...TRANSFORMERS, 'gguf', 'llama-cpp-python']),
    [pathOf('divergence.py'), folder, ...QUANTIZE_FORMATS],
    { stdio: ['pipe', 'inherit', 'inherit'], env: { ...process.env, PYTHONPATH: pathOf('../bench') } },
  );
  const [[code]] = await Promise.all([
    once(python, 'close'),
    pipeline(logitsOf(directory, heldOut.slice(0, WINDOWS)), python.stdin),
  ]);
  return code === 0;
};
