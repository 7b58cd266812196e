/** Whether the settings lead to a GPU, and what it cannot do. */
import { InputError } from '@temperkit/core';
import { findGpu, type GpuDescription, MOST_GPU_HEAD_SIZE } from '@temperkit/native';
import type { Backend, DeviceChoice, Matmul } from './backend-names.ts';

export interface DeviceSettings {
  backend?: Backend;
  device?: DeviceChoice;
  matmul?: Matmul;
  /** The bytes to stay within. */
  memory?: number;
}

export const gpuOf = ({ backend = 'native', device = 'cpu' }: DeviceSettings): GpuDescription | undefined =>
  backend === 'native' && device !== 'cpu' ? findGpu().gpu : undefined;

/** Throws if the settings lead to a GPU that cannot run them, or this model. */
export function checkRunsOnGpu(settings: DeviceSettings, model: { name: string; largestHead: number }): void {
  if (!gpuOf(settings)) return;
  if (settings.matmul === 'f32') {
    throw new InputError(
      'A GPU multiplies in bf16, not as matmul "f32" asks. Leave that out, or choose the device "cpu".',
    );
  }
  if (model.largestHead > MOST_GPU_HEAD_SIZE) {
    throw new InputError(
      `This ${model.name} model has heads of ${model.largestHead} features, and a GPU takes at most ${MOST_GPU_HEAD_SIZE}. Choose the device "cpu".`,
    );
  }
}
