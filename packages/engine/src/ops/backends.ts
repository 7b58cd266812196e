import util from 'node:util';
import { InputError, messageOf } from '@temperkit/core';
import { ifNotInstalled } from '@temperkit/core/node';
import { type DeviceOptions, describeCpu } from '@temperkit/native';
import type { Backend } from './backend-names.ts';
import { NativeOps, type NativeOptions } from './native.ts';
import type { Ops } from './ops.ts';

/** The whole of tfjs, since its core alone registers no gradients. */
const TFJS = ['@tensorflow/tfjs@4.22.0', '@tensorflow/tfjs-core@4.22.0'];
const PACKAGES = {
  wasm: [...TFJS, '@tensorflow/tfjs-backend-wasm@4.22.0'],
  tensorflow: [...TFJS, '@tensorflow/tfjs-node-gpu@4.22.0'],
};
/** Not a literal in the import, since not even a checkout has it. */
const TENSORFLOW_PACKAGE = '@tensorflow/tfjs-node-gpu';

function addonProblem({ device }: DeviceOptions): string | undefined {
  try {
    if (device !== 'cuda') describeCpu();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

async function importBackend(backend: keyof typeof PACKAGES): Promise<unknown> {
  if (backend === 'wasm') return import('@tensorflow/tfjs-backend-wasm');
  // Its 4.22.0 calls these, which Node 23 removed.
  const removed = {
    isArray: Array.isArray,
    isNullOrUndefined: (value: unknown) => value === null || value === undefined,
  };
  for (const [name, value] of Object.entries(removed)) if (!(name in util)) Object.assign(util, { [name]: value });
  return import(TENSORFLOW_PACKAGE);
}

async function openReference(backend: keyof typeof PACKAGES, neededBy: string): Promise<Ops> {
  const explain = ifNotInstalled(neededBy, PACKAGES[backend]);
  const tf = await import('@tensorflow/tfjs').catch(explain);
  await importBackend(backend)
    .catch(explain)
    .catch((cause: unknown) => {
      if (InputError.is(cause)) throw cause;
      throw new InputError(`The backend "${backend}" did not load: ${messageOf(cause).split('\n')[0]}`, { cause });
    });
  if (!(await tf.setBackend(backend))) throw new InputError(`The backend "${backend}" did not start on this machine.`);
  const { ReferenceOps } = await import('./reference.ts').catch(explain);
  return new ReferenceOps();
}

export async function openOps(chosen: Backend | undefined, options: NativeOptions = {}): Promise<Ops> {
  if (chosen === undefined || chosen === 'native') {
    const problem = chosen ? undefined : addonProblem(options);
    if (problem === undefined) return new NativeOps(options);
    const ops = await openReference('wasm', `${problem} Computing without it, on WebAssembly,`);
    process.emitWarning(`Computing on WebAssembly, which is far slower. ${problem}`);
    return ops;
  }
  if (options.device === 'cuda') {
    throw new InputError(
      `The device "cuda" belongs to the backend "native", not to "${chosen}". Leave out one of them.`,
    );
  }
  return openReference(chosen, `The backend "${chosen}"`);
}
