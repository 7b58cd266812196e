import type { Runtime } from '@temperkit/core';
import { secretIn } from '@temperkit/core/node';
import type { Recipe } from '@temperkit/pipeline';
import type { ServerOptions } from '@temperkit/remote';
import type { Progress } from './terminal/progress.ts';
import { formatBytes } from './terminal/text.ts';

type Settings = Recipe['runtime'];

/** The engine on this machine, or the servers that the recipe names. */
export async function openRuntime(settings: Settings, progress: Progress): Promise<Runtime> {
  const {
    backend,
    device,
    threads,
    matmul,
    optimizerBits,
    memory,
    hostCache,
    diskCache,
    cacheDirectory,
    tinker,
    vllm,
  } = settings;
  const { createRuntime, resolveModel } = await import('@temperkit/engine');
  const onDownload = ({ file, received, total }: { file: string; received: number; total: number }): void => {
    if (total > 1e6) progress.show({ label: file, done: received, total, format: formatBytes });
  };
  const local = (): Runtime =>
    createRuntime({
      backend,
      device,
      threads,
      matmul,
      optimizerBits,
      memory,
      hostCacheBytes: hostCache,
      diskCacheBytes: diskCache,
      cacheDirectory,
      onDownload,
    });
  if (!tinker && !vllm) return local();

  const { createTinkerRuntime, createVllmRuntime, withServedModels } = await import('@temperkit/remote');
  const serverOf = (key: string, { url, model, keyEnv }: NonNullable<Settings['tinker']>): ServerOptions => ({
    url,
    model,
    apiKey: keyEnv && secretIn(keyEnv, `runtime.${key}.keyEnv`),
    resolve: (base, signal) => resolveModel(base, { signal, onDownload, weights: false }),
  });
  const served = vllm ? { [vllm.base]: createVllmRuntime(serverOf('vllm', vllm)) } : {};
  const own = tinker ? createTinkerRuntime({ ...serverOf('tinker', tinker), reduction: tinker.reduction }) : local();
  return withServedModels(own, served);
}
