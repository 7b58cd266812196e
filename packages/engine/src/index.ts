export { type GgufOptions, writeGguf } from './gguf/write.ts';
export { type DownloadProgress, type ResolveOptions, resolveModel } from './hub/resolve.ts';
export { checkOnnx, type OnnxOptions, writeOnnx } from './onnx/write.ts';
export type { Backend, DeviceChoice } from './ops/backend-names.ts';
export type { RuntimeOptions } from './options.ts';
export { createRuntime } from './runtime.ts';
export { type RandomModelOptions, writeRandomModel } from './storage/random-model.ts';
