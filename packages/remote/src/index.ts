export { withServedModels } from './served.ts';
export type { ServerOptions } from './server.ts';
export { createTinkerRuntime, type TinkerOptions } from './tinker/runtime.ts';
export { createVllmRuntime } from './vllm/runtime.ts';
