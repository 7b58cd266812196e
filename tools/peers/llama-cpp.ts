/** What the tests of llama.cpp and Ollama share. */
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeTinyTokenizer } from '@temperkit/chat';
import { writeRandomModel } from '@temperkit/engine';
import { afterAll, expect, onTestFinished } from 'vitest';
import { llamaConfig } from '../../apps/cli/src/recipes/tiny-model.ts';
import { createWorkspace } from '../../apps/cli/src/testing/workspace.ts';
import { freePort } from '../../packages/cluster/src/testing/server.ts';
import {
  listTensors,
  readValues,
  type StoredTensor,
  writeTensors,
} from '../../packages/engine/src/weights/safetensors.ts';
import { startPeer } from './server.ts';

export const user = (content: string) => ({ role: 'user', content });
export const CHATS = [
  [user('What is 12 × 345?')],
  [{ role: 'system', content: 'You are a "tutor" {{ of }} sums' }, user('Hi')],
  [user('Hi'), { role: 'assistant', content: 'Hello' }, user('Name a colour.')],
];

export const workspace = await createWorkspace();
afterAll(() => workspace.remove());

const poster = (url: string) => async (path: string, body: object) => {
  const response = await fetch(url + path, {
    method: 'POST',
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(300_000),
  });
  expect(response.status, await response.clone().text()).toBe(200);
  return response.json();
};

/** Starts llama.cpp's server on an export, for the rest of the test. */
export async function serve(folder: string, context = 1024) {
  const port = await freePort();
  const [url, file] = [`http://127.0.0.1:${port}`, workspace.path(folder, 'model.gguf')];
  const flags = `--host 127.0.0.1 --port ${port} --offline --jinja -c ${context} -np 1 -t 1 -fa off -ctk f32 -ctv f32`;
  const server = await startPeer(['llama-server', '-m', file, ...flags.split(' ')], `${url}/health`, {});
  onTestFinished(server.stop);
  return poster(url);
}

/** Starts Ollama for the rest of the file. `create` takes an export's folder, and returns the model's name. */
export async function withOllama() {
  const host = `127.0.0.1:${await freePort()}`;
  const own = { OLLAMA_HOST: host, OLLAMA_NO_CLOUD: '1', OLLAMA_MAX_LOADED_MODELS: '1' };
  const env = { PATH: process.env.PATH, HOME: workspace.path(), ...own };
  afterAll((await startPeer(['ollama', 'serve'], `http://${host}/api/version`, { env })).stop);
  return {
    ask: poster(`http://${host}`),
    create(folder: string): string {
      execFileSync('ollama', ['create', folder], { cwd: workspace.path(folder), env, stdio: 'pipe' });
      return folder;
    },
  };
}

/** `settings` are added to a Llama's config, or make the whole config of it. */
export async function tinyModel(name: string, settings: object | ((llama: object) => object) = {}): Promise<string> {
  const base = workspace.path(name);
  const { vocabularySize, stopToken } = await writeTinyTokenizer(base);
  const llama = {
    ...llamaConfig({ vocabularySize: vocabularySize + 5, width: 64, layers: 2 }),
    ...{ eos_token_id: stopToken, initializer_range: 0.15, num_key_value_heads: 2 },
  };
  await writeRandomModel(base, typeof settings === 'function' ? settings(llama) : { ...llama, ...settings }, {
    seed: 0,
  });
  return base;
}

export function rewriteTensors(
  base: string,
  change: (tensor: StoredTensor, values: Float32Array) => Float32Array,
): void {
  const file = join(base, 'model.safetensors');
  const tensors = listTensors(file).map((tensor) => {
    const values = change(tensor, readValues(tensor));
    return { name: tensor.name, dtype: 'F32' as const, shape: tensor.shape, pieces: () => [values] };
  });
  rmSync(file);
  writeTensors(file, tensors);
}
