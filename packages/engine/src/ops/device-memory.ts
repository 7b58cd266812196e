import { TemperkitError } from '@temperkit/core';
import { type BufferHandle, createDevice, type Device, type DeviceOptions } from '@temperkit/native';
import { type DataType, type DataTypeMap, type Rank, Tensor } from '@tensorflow/tfjs-core';
import type { Activation } from './operands.ts';

const NO_DATA = {};

/**
 * An activation that tfjs does not track, and that none of its operations can take. A decoding step makes hundreds, and
 * tracking them cost a tenth of a small model's time.
 */
class DeviceTensor extends Tensor<Rank.R2> {
  readonly #device: Device;
  readonly handle: BufferHandle;

  constructor(device: Device, shape: [number, number]) {
    super(shape, 'float32', NO_DATA, 0);
    this.#device = device;
    this.handle = device.allocate(this.size);
  }

  override dataSync<D extends DataType>(): DataTypeMap[D] {
    const values = new Float32Array(this.size);
    this.#device.read(0, values, this.handle);
    return values as DataTypeMap[D];
  }

  override dispose(): void {
    if (!this.isDisposed) this.#device.release(this.handle);
    this.isDisposedInternal = true;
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
