import util from 'node:util';
import { InputError, messageOf } from '@temperkit/core';
import { type DeviceOptions, describeCpu } from '@temperkit/native';
import type { Backend } from './backend-names.ts';
import { NativeOps, type NativeOptions } from './native.ts';
import type { Ops } from './ops.ts';
import { ReferenceOps } from './reference.ts';

/** Not a literal in the import, since it is an optional peer that no default install has. */
const TENSORFLOW_PACKAGE = '@tensorflow/tfjs-node-gpu';

function nativeOrFallback({ device }: DeviceOptions): Backend {
  try {
    if (device !== 'cuda') describeCpu();
    return 'native';
  } catch (error) {
    process.emitWarning(`Computing on WebAssembly, which is far slower. ${messageOf(error)}`);
    return 'wasm';
  }
}

/** The reference backends are loaded on demand: they take about a second to import. */
export async function openOps(chosen: Backend | undefined, options: NativeOptions = {}): Promise<Ops> {
  const backend = chosen ?? nativeOrFallback(options);
  if (backend === 'native') return new NativeOps(options);
  if (options.device === 'cuda') {
    throw new InputError(
      `The device "cuda" belongs to the backend "native", not to "${backend}". Leave out one of them.`,
    );
  }
  // The whole of tfjs, since its core alone registers no gradients.
  const tf = await import('@tensorflow/tfjs');
  if (backend === 'wasm') {
    await import('@tensorflow/tfjs-backend-wasm');
  } else {
    // Its 4.22.0 calls these, which Node 23 removed.
    const removed = {
      isArray: Array.isArray,
      isNullOrUndefined: (value: unknown) => value === null || value === undefined,
    };
    for (const [name, value] of Object.entries(removed)) if (!(name in util)) Object.assign(util, { [name]: value });
    await import(TENSORFLOW_PACKAGE).catch((cause: unknown) => {
      const advice = `Install it beside @temperkit/engine, or use the backend "native".`;
      const reason = messageOf(cause).split('\n')[0];
      throw new InputError(`The backend "tensorflow" needs ${TENSORFLOW_PACKAGE} (${reason}). ${advice}`, { cause });
    });
  }
  if (!(await tf.setBackend(backend))) throw new InputError(`The backend "${backend}" did not start on this machine.`);
  return new ReferenceOps();
}
