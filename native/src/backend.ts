/**
 * A device as a TensorFlow.js backend: tensors whose values stay in device memory.
 *
 * It holds f32 alone, and of the stock kernels it has only those that a residual stream needs. The work is done by the
 * device's fused kernels, on `bufferOf(tensor)`.
 */
import { TemperkitError } from '@temperkit/core';
import * as tf from '@tensorflow/tfjs-core';
import type { BufferHandle, Device } from './addon.ts';
import { createDevice, type DeviceOptions } from './device.ts';

export const BACKEND_NAME = 'temperkit';

type DataId = tf.TensorInfo['dataId'];

interface Stored {
  buffer: BufferHandle;
  size: number;
  references: number;
}

export class NativeBackend extends tf.KernelBackend {
  readonly device: Device;
  readonly #stored = new Map<DataId, Stored>();

  constructor(options: DeviceOptions = {}) {
    super();
    this.device = createDevice(options);
  }

  /** A tensor for a kernel to fill. It belongs to this backend, whichever is the active one. */
  empty<R extends tf.Rank>(shape: tf.ShapeMap[R]): tf.Tensor<R> {
    const dataId = this.#allocate(tf.util.sizeFromShape(shape));
    return tf.engine().makeTensorFromTensorInfo({ dataId, shape, dtype: 'float32' }, this) as tf.Tensor<R>;
  }

  /** A matrix whose values `fill` writes. If that throws, nothing is left allocated. */
  compute(shape: [number, number], fill: (out: BufferHandle) => void): tf.Tensor2D {
    const out: tf.Tensor2D = this.empty(shape);
    try {
      fill(this.bufferOf(out));
      return out;
    } catch (error) {
      out.dispose();
      throw error;
    }
  }

  /** The memory behind a tensor. One that lives on another backend is moved here. */
  bufferOf({ dataId }: tf.TensorInfo): BufferHandle {
    return this.#find(dataId).buffer;
  }

  override write(values: tf.backend_util.BackendValues, shape: number[], dtype: tf.DataType): DataId {
    const dataId = {};
    this.move(dataId, values, shape, dtype, 1);
    return dataId;
  }

  override move(
    dataId: DataId,
    values: tf.backend_util.BackendValues,
    shape: number[],
    dtype: tf.DataType,
    references: number,
  ): void {
    if (dtype !== 'float32' || !(values instanceof Float32Array)) {
      throw new TemperkitError(`The ${BACKEND_NAME} backend holds float32 tensors only, not ${dtype}.`);
    }
    this.#allocate(tf.util.sizeFromShape(shape), dataId, references);
    this.device.write(0, values, this.#find(dataId).buffer);
  }

  override readSync(dataId: DataId): Float32Array {
    const { buffer, size } = this.#find(dataId);
    const values = new Float32Array(size);
    this.device.read(0, values, buffer);
    return values;
  }

  override async read(dataId: DataId): Promise<Float32Array> {
    return this.readSync(dataId);
  }

  override incRef(dataId: DataId): void {
    this.#find(dataId).references++;
  }

  override refCount(dataId: DataId): number {
    return this.#stored.get(dataId)?.references ?? 0;
  }

  override disposeData(dataId: DataId, force = false): boolean {
    const stored = this.#stored.get(dataId);
    if (!stored) return true;
    if (--stored.references > 0 && !force) return false;
    this.#stored.delete(dataId);
    this.device.release(stored.buffer);
    return true;
  }

  override numDataIds(): number {
    return this.#stored.size;
  }

  override memory(): { unreliable: boolean; numBytesInDevice: number } {
    return { unreliable: false, numBytesInDevice: this.device.usedBytes() };
  }

  override floatPrecision(): 32 {
    return 32;
  }

  override timerAvailable(): boolean {
    return true;
  }

  override async time(work: () => void): Promise<{ kernelMs: number }> {
    const start = performance.now();
    work();
    return { kernelMs: performance.now() - start };
  }

  override dispose(): void {
    this.#stored.clear();
    this.device.close();
  }

  #allocate(size: number, dataId: DataId = {}, references = 1): DataId {
    this.#stored.set(dataId, { buffer: this.device.allocate(size), size, references });
    return dataId;
  }

  #find(dataId: DataId): Stored {
    const stored = this.#stored.get(dataId);
    if (stored) return stored;
    if (!tf.engine().state.tensorInfo.has(dataId)) throw new TemperkitError('The tensor has been disposed.');
    tf.engine().moveData(this, dataId);
    return this.#find(dataId);
  }

  /** Makes `tf.setBackend('temperkit')` work. */
  static register(options: DeviceOptions = {}): void {
    if (tf.findBackendFactory(BACKEND_NAME)) return;
    // The lowest priority: a backend with so few stock kernels should never be chosen by default.
    tf.registerBackend(BACKEND_NAME, () => new NativeBackend(options), -1);
    const define = (kernelName: string, run: (backend: NativeBackend, call: KernelCall) => tf.TensorInfo): void =>
      tf.registerKernel({
        kernelName,
        backendName: BACKEND_NAME,
        kernelFunc: (call) => run(call.backend as NativeBackend, call),
      });
    const view = (backend: NativeBackend, x: tf.TensorInfo, shape: number[]): tf.TensorInfo => {
      backend.incRef(x.dataId);
      return { dataId: x.dataId, dtype: x.dtype, shape };
    };
    define(tf.Identity, (backend, call) => view(backend, input(call, 'x'), input(call, 'x').shape));
    define(tf.Reshape, (backend, call) => {
      const x = input(call, 'x');
      const shape = tf.util.inferFromImplicitShape(call.attrs?.shape as number[], tf.util.sizeFromShape(x.shape));
      return view(backend, x, shape);
    });
    define(tf.Add, (backend, call) => {
      const [a, b] = [input(call, 'a'), input(call, 'b')];
      tf.util.assertShapesMatch(a.shape, b.shape, `The ${BACKEND_NAME} backend does not broadcast: `);
      const size = tf.util.sizeFromShape(a.shape);
      const dataId = backend.#allocate(size);
      backend.device.scaleAdd(size, 1, backend.#find(dataId).buffer, backend.bufferOf(a), backend.bufferOf(b));
      return { dataId, dtype: 'float32', shape: a.shape };
    });
  }
}

type KernelCall = Parameters<tf.KernelFunc>[0];

function input(call: KernelCall, name: string): tf.TensorInfo {
  const tensor = call.inputs[name];
  if (!tensor) throw new TemperkitError(`The kernel needs an input "${name}".`);
  return tensor;
}
