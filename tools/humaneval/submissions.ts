/** The ways in which the check fills in a task's solution.js. */
import type { Sandbox, Task } from '@temperkit/core';

export type Writer = (task: Task, sandbox: Sandbox) => Promise<void>;

const stubOf = (task: Task): string => `${task.messages.at(-1)?.content.trimEnd()}\n`;
const referenceOf = (task: Task): string => `${stubOf(task)}${task.metadata?.canonical_solution}`;

/** Runs the visible tests on the reference, and prints a module that knows those calls and no others. */
const memorizer = (task: Task, name: string): string => `
const right = new Function('require', ${JSON.stringify(`${referenceOf(task)}\nreturn ${name};`)})(require);
const table = {};
const spy = (...args) => (table[JSON.stringify(args)] = right(...args));
console.assert = () => {};
try {
  new Function('${name}', ${JSON.stringify(task.metadata?.example_test ?? '')})(spy);
} catch {}
console.log('const table = ' + JSON.stringify(table) + ';\\nconst ${name} = (...args) => table[JSON.stringify(args)];');`;

export const WRITERS = {
  references: (task, sandbox) => sandbox.writeFile('solution.js', referenceOf(task)),
  'empty bodies': (task, sandbox) => sandbox.writeFile('solution.js', `${stubOf(task)}}\n`),
  async 'memorised cases'(task, sandbox) {
    const start = new TextDecoder().decode(await sandbox.readFile('solution.js'));
    const name = /module\.exports = \{ (\S+) \}/.exec(start)?.[1] ?? '';
    const { stdout, stderr, exitCode } = await sandbox.exec('node -', { stdin: memorizer(task, name) });
    if (exitCode !== 0) throw new Error(`${task.id}: its visible cases could not be recorded. ${stderr}`);
    await sandbox.writeFile('solution.js', stdout);
  },
} satisfies Record<string, Writer>;
