export {
  type AttentionOptions,
  type BufferHandle,
  type Device,
  type HeadArguments,
  type MatrixArguments,
  type NarrowingArguments,
  PAGE_TOKENS,
  PRECISION,
  type PrecisionCode,
  SCALE_RULE,
  type ScaleRuleCode,
  type SliceArguments,
} from './addon.ts';
export { type CpuDescription, describeCpu } from './cpu.ts';
export type { DeltaArguments, DeltaRows } from './delta-methods.ts';
export { createDevice, type DeviceOptions } from './device.ts';
export { type Choices, type RuleArguments, SCORING, type SlotArguments } from './expert-methods.ts';
export type { MixArguments } from './gate-methods.ts';
export { findGpu, type GpuDescription, type GpuSearch, MOST_GPU_HEAD_SIZE } from './gpu.ts';
export { type Limits, measureLimits } from './limits.ts';
export { type AdapterArguments, SLOT } from './training-methods.ts';
