import { type Sandbox, shellWord } from '@temperkit/core';

/** A path as one shell word that is neither expanded nor taken for an option. */
export function shellPath(path: string): string {
  return shellWord(path.startsWith('/') ? path : `./${path}`);
}

/** Runs a command, and returns its output followed by anything unusual about its end. */
export async function runCommand(
  sandbox: Sandbox,
  command: string,
  { directory, ...options }: { directory?: string; timeoutMs?: number; signal?: AbortSignal },
): Promise<string> {
  const script = directory ? `cd ${shellPath(directory)} || exit\n${command}` : command;
  const { stdout, stderr, exitCode, timedOut, truncated } = await sandbox.exec(script, options);
  const parts = [stdout.trimEnd(), stderr.trim() && `[stderr]\n${stderr.trimEnd()}`];
  if (truncated) parts.push('[output cut off]');
  if (timedOut) parts.push('[timed out]');
  else if (exitCode !== 0) parts.push(exitCode === null ? '[killed]' : `[exit code ${exitCode}]`);
  return parts.filter(Boolean).join('\n') || '[no output]';
}
