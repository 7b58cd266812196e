import { InputError, type Json, OutageError, parseInput, type Sandbox } from '@temperkit/core';
import { NO_CONTENTS, readArchive } from './archive.ts';
import type { Backend } from './backend.ts';
import { openBubblewrap } from './bubblewrap/backend.ts';
import { bubblewrapProblem } from './bubblewrap/probe.ts';
import { openE2b } from './e2b/backend.ts';
import { blame, ManagedSandbox } from './managed.ts';
import { type SandboxOptions, type Settings, sandboxSettingsSchema } from './settings.ts';
import { openVirtual } from './virtual/backend.ts';

async function openBackend(settings: Settings, snapshot: Json | undefined): Promise<Backend> {
  if (settings.kind === 'e2b') return openE2b(settings, snapshot);
  const contents = snapshot === undefined ? NO_CONTENTS : readArchive(snapshot, settings.limits);
  if (settings.kind === 'virtual') return openVirtual(settings.limits, contents);
  const problem = await bubblewrapProblem();
  if (problem) throw new OutageError(problem);
  return openBubblewrap(settings.limits, contents);
}

/** Starts a sandbox, by default a `virtual` one. Close it when its work is done. */
export async function createSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  if (!isRecord(options)) throw new InputError("createSandbox takes an object, such as { kind: 'virtual' }.");
  const { files = {}, snapshot, ...rest } = options;
  if (!isRecord(files)) throw new InputError('Sandbox options: files must be an object from paths to contents.');
  const settings = parseInput(sandboxSettingsSchema, rest, 'Sandbox options');
  const backend = await openBackend(settings, snapshot).catch((error) => Promise.reject(blame(error, settings.kind)));
  const sandbox = new ManagedSandbox(backend, settings);
  try {
    for (const [path, contents] of Object.entries(files)) await sandbox.writeFile(path, contents);
    return sandbox;
  } catch (error) {
    await sandbox.close().catch(() => {});
    throw error;
  }
}

const isRecord = (value: unknown): boolean => Object.prototype.toString.call(value) === '[object Object]';
