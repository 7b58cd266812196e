import { once } from 'node:events';
import type { Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { codeOf, InputError, messageOf } from '@temperkit/core';

/** Gives the server's address once it listens. */
export async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    throw new InputError(
      `Cannot listen: ${messageOf(cause)}. Choose another ${codeOf(cause) === 'EADDRNOTAVAIL' ? '--host' : '--port'}.`,
      { cause },
    );
  }
  return `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}

export async function untilStopped(server: Server, signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort');
  server.close().closeAllConnections();
}
