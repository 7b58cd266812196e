/** Runs one command line in just-bash, inside the worker. */
import { isUtf8 } from 'node:buffer';
import { messageOf } from '@temperkit/core';
import {
  Bash,
  type BashOptions,
  type Command,
  type CommandName,
  defineCommand,
  getCommandNames,
  latin1FromBytes,
} from 'just-bash';
import { overLimit } from '../execution.ts';
import { WORKSPACE } from '../paths.ts';
import { MIB, type SandboxLimits } from '../settings.ts';
import { FileSystem } from './file-system.ts';
import { runNode } from './node/run.ts';
import { Control, type Job, type Outcome } from './protocol.ts';
import { shellFiles } from './shell-files.ts';
import { timeoutCommand } from './timeout.ts';
import { changesBetween, type Directory, newDirectory, newFile, Tree, type TreeNode } from './tree.ts';

// sqlite3 starts threads of its own, which the memory limit would not cover.
const COMMANDS = getCommandNames().filter((name) => name !== 'sqlite3') as CommandName[];
/** What a pipe or a redirection can carry, if the output limit is lower. just-bash holds each in memory whole. */
const PIPE_BYTES = 8 * MIB;
const UNLIMITED = 2 ** 40;

const folder = (children: Record<string, TreeNode>) => newDirectory(0o755, new Map(Object.entries(children)));

function withSystemFolders(root: Directory): Directory {
  const empty = new Uint8Array();
  const bin = folder(Object.fromEntries([...COMMANDS, 'node'].map((name) => [name, newFile(empty, 0o755)])));
  const system = { bin, usr: folder({ bin }), dev: folder({ null: newFile(empty, 0o666) }) };
  return folder({ ...system, ...Object.fromEntries(root.children) });
}

const pipeBytesOf = ({ outputBytes }: SandboxLimits) => Math.max(PIPE_BYTES, 2 * outputBytes);

function shellLimits(limits: SandboxLimits): BashOptions['executionLimits'] {
  const { memoryBytes } = limits;
  return {
    // The clock ends a long loop, as on the other kinds.
    maxCommandCount: UNLIMITED,
    maxLoopIterations: UNLIMITED,
    maxWorkUnits: UNLIMITED,
    maxAwkIterations: UNLIMITED,
    maxSedIterations: UNLIMITED,
    maxStringLength: Math.floor(Math.min(memoryBytes / 4, 256 * MIB)),
    maxOutputSize: 4 * pipeBytesOf(limits),
    maxLiveBytes: memoryBytes,
    maxArchiveBytes: memoryBytes,
    maxArchiveEntryBytes: memoryBytes,
  };
}

/**
 * just-bash never yields in a busy loop, so no event can abort it. But it reads `signal.aborted` before every
 * statement, and this signal's answer comes from shared memory.
 */
function signalOf(control: Control): AbortSignal {
  return Object.defineProperty(new AbortController().signal, 'aborted', { get: () => control.isStopped() });
}

/** A pipe is filled before it is read, so `yes` has to end: at just over the output limit. */
const yesCommand = ({ outputBytes }: SandboxLimits): Command =>
  defineCommand('yes', async (args) => {
    const line = `${args.join(' ') || 'y'}\n`;
    return { stdout: line.repeat(Math.max(outputBytes, MIB) / line.length + 1), stderr: '', exitCode: 0 };
  });

export async function runJob({ command, stdin, limits, ...job }: Job): Promise<Outcome> {
  const control = new Control(job.control);
  const before = withSystemFolders(job.root);
  const files = new FileSystem(new Tree(before, job.freeBytes));
  let outOfMemory = false;
  let missing: string | undefined;
  let lastWords = { stdout: '', stderr: '' };

  const node: Command = defineCommand('node', async (args, context) => {
    const result = await runNode({
      args,
      cwd: context.cwd,
      env: context.exportedEnv ?? {},
      stdin: Buffer.from(latin1FromBytes(context.stdin), 'latin1'),
      files,
      control,
      memoryBytes: limits.memoryBytes,
      outputBytes: pipeBytesOf(limits),
    });
    outOfMemory ||= result.outOfMemory;
    if (control.isStopped()) lastWords = { stdout: result.stdout.toString(), stderr: result.stderr };
    missing ??= result.missing;
    let note = result.outOfMemory ? `${overLimit('memory', limits.memoryBytes)}\n` : '';
    if (result.missing && result.exitCode !== 0) note += `This sandbox's node lacks ${result.missing}.\n`;
    // `2>&1` cannot join bytes with the text of standard error.
    const stdoutKind = isUtf8(result.stdout) ? 'text' : 'bytes';
    const stdout = result.stdout.toString(stdoutKind === 'text' ? 'utf8' : 'latin1');
    return { stdout, stdoutKind, stderr: result.stderr + note, exitCode: result.exitCode };
  });

  const shell = new Bash({
    fs: shellFiles(files),
    cwd: WORKSPACE,
    env: { HOME: '/tmp', LANG: 'C.UTF-8' },
    commands: COMMANDS,
    customCommands: [node, timeoutCommand(control), yesCommand(limits)],
    executionLimits: shellLimits(limits),
    // just-bash blocks dangerous globals while it runs. `Control` needs these two.
    defenseInDepth: { enabled: true, excludeViolationTypes: ['atomics', 'performance_timing'] },
    sleep: async (ms) => control.sleep(ms),
  });
  const result = await shell
    .exec(command, { stdin, rawScript: true, signal: signalOf(control) })
    .catch((error) => ({ stdout: '', stderr: `bash: ${messageOf(error)}\n`, exitCode: 1 }));

  // just-bash drops the output of a command line that it aborts. That of a script which hung is worth keeping.
  const { stdout, stderr } = control.isStopped() && !result.stdout ? lastWords : result;
  const cut = (text: string) => new TextEncoder().encode(text.slice(0, limits.outputBytes + 1));
  const changes = [...changesBetween(before, files.tree.share())];
  return { stdout: cut(stdout), stderr: cut(stderr), exitCode: result.exitCode, outOfMemory, missing, changes };
}
