export type { HarnessOptions } from './agent.ts';
export {
  ALL_KINDS,
  type HarnessChoice,
  type HarnessConfig,
  MODULE_KINDS,
  MODULES,
  type ModuleKind,
  PRESETS,
} from './config.ts';
export { createHarnessPool, type HarnessPool, type HarnessPoolOptions } from './draw.ts';
export { createHarness, type Harness, type RunOptions } from './harness.ts';
export type { Limits } from './limits.ts';
export type { StepSignals } from './loop.ts';
export { type McpClient, type McpClient2, mcpTools } from './mcp.ts';
export type * from './modules/types.ts';
export { loadSkills, type Skill } from './skill-folders.ts';
export type { HarnessResult, HarnessState } from './state.ts';
export { defineTool, type ToolDefinition, type ToolWith } from './tool.ts';
export { translated } from './translate.ts';
