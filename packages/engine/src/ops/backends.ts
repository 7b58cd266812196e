import { InputError, messageOf } from '@temperkit/core';
import type { Backend } from './backend-names.ts';
import { NativeOps } from './native.ts';
import type { Ops } from './ops.ts';
import { ReferenceOps } from './reference.ts';

/** Not a literal in the import, since it is an optional peer that no default install has. */
const TENSORFLOW_PACKAGE = '@tensorflow/tfjs-node-gpu';

/** The reference backends are loaded on demand: they take about a second to import. */
export async function openOps(backend: Backend, threads?: number): Promise<Ops> {
  if (backend === 'native') return new NativeOps({ threads });
  // The whole of tfjs, since its core alone registers no gradients.
  const tf = await import('@tensorflow/tfjs');
  if (backend === 'wasm') {
    await import('@tensorflow/tfjs-backend-wasm');
  } else {
    await import(TENSORFLOW_PACKAGE).catch((cause: unknown) => {
      const advice = `Install it beside @temperkit/engine, or use the backend "native".`;
      const reason = messageOf(cause).split('\n')[0];
      throw new InputError(`The backend "tensorflow" needs ${TENSORFLOW_PACKAGE} (${reason}). ${advice}`, { cause });
    });
  }
  if (!(await tf.setBackend(backend))) throw new InputError(`The backend "${backend}" did not start on this machine.`);
  return new ReferenceOps();
}
