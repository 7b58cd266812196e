export type { ExecOptions, ExecResult, Sandbox } from '@temperkit/core';
export { bubblewrapProblem } from './bubblewrap/probe.ts';
export { createSandbox } from './create.ts';
export {
  type SandboxKind,
  type SandboxLimits,
  type SandboxOptions,
  type SandboxSettings,
  sandboxSettingsSchema,
} from './settings.ts';
