import { TemperkitError } from '@temperkit/core';
import { type BufferHandle, createDevice, type Device, type DeviceOptions } from '@temperkit/native';
import type { DataType, DataTypeMap } from '@tensorflow/tfjs-core';
import type { Activation } from './operands.ts';

/** An activation in a device's memory. */
class DeviceTensor implements Activation {
  readonly #device: Device;
  #isDisposed = false;
  readonly shape: [number, number];
  readonly size: number;
  readonly handle: BufferHandle;

  constructor(device: Device, shape: [number, number]) {
    this.#device = device;
    this.shape = [...shape];
    this.size = shape[0] * shape[1];
    this.handle = device.allocate(this.size);
  }

  dataSync<D extends DataType>(): DataTypeMap[D] {
    const values = new Float32Array(this.size);
    this.#device.read(0, values, this.handle);
    return values as DataTypeMap[D];
  }

  dispose(): void {
    if (!this.#isDisposed) this.#device.release(this.handle);
    this.#isDisposed = true;
  }
}

/** A device, and the activations in its memory. */
export class DeviceMemory {
  readonly device: Device;

  constructor(options: DeviceOptions) {
    this.device = createDevice(options);
  }

  /** For a kernel to fill. */
  empty(shape: [number, number]): Activation {
    return new DeviceTensor(this.device, shape);
  }

  /** One whose values `fill` writes. If that throws, nothing is left allocated. */
  compute(shape: [number, number], fill: (out: BufferHandle) => void): Activation {
    const out = new DeviceTensor(this.device, shape);
    try {
      fill(out.handle);
      return out;
    } catch (error) {
      out.dispose();
      throw error;
    }
  }

  bufferOf(x: Activation): BufferHandle {
    const { handle } = x as Partial<DeviceTensor>;
    if (!handle) throw new TemperkitError('The native operations take only their own activations.');
    return handle;
  }
}
