import { lstatSync, readlinkSync } from 'node:fs';
import { WORKSPACE } from '../paths.ts';
import type { SandboxLimits } from '../settings.ts';
import { ulimitsFor } from '../ulimits.ts';
import { HOST_PATH, reachableNode } from './folders.ts';

export const FD = { status: 3, command: 4, lifeline: 5 } as const;

/** All that a jail sees of the host: programs and libraries, read-only. */
const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc/alternatives', '/etc/ld.so.cache'];
const SHARED_MEMORY_BYTES = 16 * 2 ** 20;

export function systemMounts(): string[] {
  const mounts = SYSTEM.flatMap((path) => {
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (!found) return [];
    return found.isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path];
  });
  return [...mounts, '--ro-bind', reachableNode(), '/opt/node/bin/node'];
}

export const JAIL_ENVIRONMENT = { PATH: `/opt/node/bin:${HOST_PATH}`, HOME: '/tmp', LANG: 'C.UTF-8' };

export function jailArguments(
  folder: string,
  limits: SandboxLimits,
  mounts: Readonly<Record<string, string>> = {},
): string[] {
  // When this first process ends, the kernel kills all the others, and only then does bwrap exit.
  const init = `${ulimitsFor(limits)} && bash -c 'eval "$(</run/command)"'; exit`;
  return [
    ...['--unshare-all', '--unshare-user', '--disable-userns', '--cap-drop', 'ALL'],
    ...['--new-session', '--die-with-parent', '--as-pid-1', '--hostname', 'sandbox'],
    ...['--clearenv', ...Object.entries(JAIL_ENVIRONMENT).flatMap((variable) => ['--setenv', ...variable])],
    ...systemMounts(),
    ...['--proc', '/proc', '--dev', '/dev', '--size', `${SHARED_MEMORY_BYTES}`, '--tmpfs', '/dev/shm'],
    ...['--bind', `${folder}/workspace`, WORKSPACE, '--bind', `${folder}/tmp`, '/tmp', '--chdir', WORKSPACE],
    ...Object.entries(mounts).flatMap(([seen, source]) => ['--ro-bind', source, seen]),
    ...['--ro-bind-data', `${FD.command}`, '/run/command', '--json-status-fd', `${FD.status}`],
    // Both are in memory, where no limit would count what is written.
    ...['--remount-ro', '/dev', '--remount-ro', '/'],
    ...['--', 'bash', '-c', init],
  ];
}
