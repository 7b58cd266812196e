/**
 * Lets a command in a sandbox with no network reach one server on this machine.
 *
 * A socket file is mounted in the sandbox, and a relay on each side joins it to a loopback port.
 */

import { once } from 'node:events';
import { chmod, mkdtemp, rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { type ExecOptions, type ExecResult, type Sandbox, shellWord } from '@temperkit/core';

const [SOCKET, PORT] = ['/run/gateway', 18_080];
/** The server, as the command sees it. */
export const RELAYED_ORIGIN = `http://127.0.0.1:${PORT}`;

/** It prints a line once it listens. */
const INSIDE = `const net = require('net'), { pipeline } = require('stream');
net.createServer((near) => pipeline(near, net.connect('${SOCKET}'), near, () => {})).listen(${PORT}, '127.0.0.1', () => console.log());`;

export async function execRelayed(
  sandbox: Sandbox,
  server: URL,
  command: string,
  options: ExecOptions,
): Promise<ExecResult> {
  const folder = await mkdtemp(join(tmpdir(), 'temperkit-relay-'));
  const socket = join(folder, 'socket');
  const relay = createServer((near) => pipeline(near, connect(Number(server.port), server.hostname), near, () => {}));
  try {
    await once(relay.listen(socket), 'listening');
    // A jail may be another user's, so the server must ask for a key.
    await Promise.all([chmod(folder, 0o711), chmod(socket, 0o666)]);
    const script = `read -r _ < <(node -e ${shellWord(INSIDE)} </dev/null 2>&1)\n${command}`;
    return await sandbox.exec(script, { ...options, mounts: { ...options.mounts, [SOCKET]: socket } });
  } finally {
    relay.close();
    await rm(folder, { recursive: true, force: true });
  }
}
