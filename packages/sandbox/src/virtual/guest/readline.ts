import { Emitter } from './emitter.ts';
import type { GuestProcess } from './process.ts';

/** Lines of standard input, all of which is there from the start. */
export function createReadline({ stdin, stdout }: GuestProcess) {
  function createInterface() {
    const lines = new TextDecoder().decode(stdin.bytes()).split(/\r?\n/);
    if (lines.at(-1) === '') lines.pop();
    const questions: ((line: string) => void)[] = [];
    let next = 0;
    let open = true;
    const reader = Object.assign(new Emitter(), {
      question(prompt: string, answer: (line: string) => void) {
        stdout.write(prompt);
        questions.push(answer);
      },
      close() {
        if (!open) return;
        open = false;
        reader.emit('close');
      },
      async *[Symbol.asyncIterator]() {
        yield* lines.splice(next);
      },
    });
    setImmediate(() => {
      for (let line = lines[next]; open && line !== undefined; line = lines[++next]) {
        const answer = questions.shift();
        if (answer) answer(line);
        else reader.emit('line', line);
      }
      reader.close();
    });
    return reader;
  }
  return { createInterface };
}
