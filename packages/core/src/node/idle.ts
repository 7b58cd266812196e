const handlers: (() => void)[] = [];

function callLatest(): void {
  handlers.at(-1)?.();
  // Node asks again only if it has had something more to do.
  setImmediate(() => {});
}

/**
 * Calls `handler` if Node is about to exit because all that is left waits for promises that can never settle. Only the
 * latest handler is called, since it knows most about what is waiting. It must remove itself, with what this returns.
 */
export function onIdle(handler: () => void): () => void {
  if (handlers.push(handler) === 1) process.on('beforeExit', callLatest);
  return () => {
    if (handlers.includes(handler)) handlers.splice(handlers.indexOf(handler), 1);
    if (handlers.length === 0) process.off('beforeExit', callLatest);
  };
}
