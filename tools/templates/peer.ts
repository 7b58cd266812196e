import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export interface Rendering {
  ids?: number[];
  text?: string;
  error?: string;
}

/** transformers' `apply_chat_template`. A request has the arguments of `answer` in peer.py. */
export function startTransformers(python: string): { render(request: object): Promise<Rendering>; close(): void } {
  const script = fileURLToPath(new URL('peer.py', import.meta.url));
  const child = spawn(python, [script], { stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async render(request) {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const { value, done } = await lines.next();
      if (done) throw new Error('transformers stopped. See the messages above.');
      return JSON.parse(value);
    },
    close: () => void child.stdin.end(),
  };
}
