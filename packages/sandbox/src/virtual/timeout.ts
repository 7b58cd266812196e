import { shellWord } from '@temperkit/core';
import { type Command, defineCommand, latin1FromBytes } from 'just-bash';
import type { Control } from './protocol.ts';

const UNIT_MS: Record<string, number> = { s: 1e3, m: 60e3, h: 3600e3, d: 86_400e3 };
const [EXPIRED, MISUSED] = [124, 125];

/** just-bash's own `timeout` relies on a timer, which cannot fire while a script keeps the thread busy. */
export const timeoutCommand = (control: Control): Command =>
  defineCommand('timeout', async (args, { exec, cwd, stdin }) => {
    const rest = [...args];
    while (rest[0]?.startsWith('-')) rest.splice(0, /^(-[ks]|--signal|--kill-after)$/.test(rest[0]) ? 2 : 1);
    const [, amount, unit = 's'] = /^(\d+\.?\d*|\.\d+)([smhd])?$/.exec(rest.shift() ?? '') ?? [];
    if (amount === undefined || rest.length === 0 || !exec) {
      return { stdout: '', stderr: 'usage: timeout DURATION COMMAND [ARGUMENT]...\n', exitCode: MISUSED };
    }
    return control.within(Number(amount) * (UNIT_MS[unit] ?? 0) || Infinity, async (signal) => {
      const line = rest.map(shellWord).join(' ');
      const result = await exec(line, { cwd, signal, stdin: latin1FromBytes(stdin), stdinKind: 'bytes' });
      return control.checkpoint() ? { stdout: '', stderr: '', exitCode: EXPIRED } : result;
    });
  });
