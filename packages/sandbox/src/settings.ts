import type { Json } from '@temperkit/core';
import { z } from 'zod';

export const MIB = 2 ** 20;

/** Node's timers overflow beyond this. */
export const MAX_TIMEOUT_MS = 2 ** 31 - 1;

const bytes = (least: number, standard: number, most = Number.MAX_SAFE_INTEGER) =>
  z.int().min(least).max(most).default(standard);

const limitsSchema = z.strictObject({
  timeoutMs: z.number().positive().default(30_000).describe('For one command. Time spent paused does not count.'),
  memoryBytes: bytes(16 * MIB, 512 * MIB).describe('For one command.'),
  outputBytes: bytes(1, MIB, 128 * MIB).describe(
    "For each of a command's two streams. One that writes more is killed.",
  ),
  diskBytes: bytes(1, 128 * MIB).describe('For the workspace and /tmp together.'),
  processes: z.int().min(4).default(128).describe('Processes and threads at once.'),
});

const httpUrl = z.url({ protocol: /^https?$/ }).optional();

const e2bSchema = z.strictObject({
  template: z.string().min(1).default('base').describe('The template that machines start from.'),
  apiUrl: httpUrl.describe("The server. By default E2B_API_URL, or else E2B's own service."),
  sandboxUrl: httpUrl.describe('Where commands go. By default E2B_SANDBOX_URL, or else apiUrl if that is set.'),
  snapshot: z
    .enum(['files', 'machine'])
    .optional()
    .describe('What a snapshot holds. A machine stays on the server until you delete it. By default files.'),
  idleMs: z.int().min(1000).default(600_000).describe('How long the server keeps a machine that is not used.'),
});

/** The part of a sandbox's options that fits in a recipe. It holds no secret. */
export const sandboxSettingsSchema = z.strictObject({
  kind: z
    .enum(['virtual', 'bubblewrap', 'e2b'])
    .default('virtual')
    .describe('In memory, real processes, or a remote machine.'),
  limits: limitsSchema.prefault({}).describe('What a command may use.'),
  e2b: e2bSchema.optional().describe('For the kind e2b. The key comes from E2B_API_KEY.'),
});

export type SandboxSettings = z.input<typeof sandboxSettingsSchema>;
export type Settings = z.output<typeof sandboxSettingsSchema>;
export type SandboxKind = Settings['kind'];
export type SandboxLimits = Settings['limits'];
export type E2bSettings = z.output<typeof e2bSchema>;

export interface SandboxOptions extends SandboxSettings {
  /** Written at the start, over the snapshot if there is one. */
  files?: Readonly<Record<string, string | Uint8Array>>;
  /** What another sandbox's `snapshot()` returned. */
  snapshot?: Json;
}

export const e2bSettingsOf = ({ e2b }: Settings): E2bSettings => e2b ?? e2bSchema.parse({});
