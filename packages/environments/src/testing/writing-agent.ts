import { shellWord, TemperkitError, type ToolSpec } from '@temperkit/core';
import { type AgentScript, type Call, call } from './scripted-agent.ts';

const fieldsOf = ({ function: { parameters } }: ToolSpec): string[] => Object.keys(parameters?.properties ?? {});

/** The calls that write a file in the edit style of whichever preset offers `tools`: write, patch or shell. */
function callsToWrite(tools: readonly ToolSpec[], path: string, text: string): Call[] {
  const writer = tools.find(({ function: { name } }) => /^write(_file)?$/i.test(name));
  if (writer) {
    const pathField = fieldsOf(writer).find((field) => field.endsWith('path')) ?? 'path';
    return [call(writer.function.name, { [pathField]: path, content: text })];
  }
  const shell = tools.find((tool) => fieldsOf(tool).includes('command'))?.function.name;
  if (!shell) throw new TemperkitError(`No tool can write ${path}. Does the environment's world have a sandbox?`);
  if (!tools.some(({ function: { name } }) => name === 'apply_patch')) {
    const command = `mkdir -p "$(dirname ${shellWord(path)})" && printf %s ${shellWord(text)} > ${shellWord(path)}`;
    return [call(shell, { command })];
  }
  const lines = text.replace(/\n$/, '').replace(/^/gm, '+');
  const input = `*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch`;
  return [call(shell, { command: `rm -f ${shellWord(path)}` }), call('apply_patch', { input })];
}

/** A script that writes `files` under any preset, calls `submit` once if there is such a tool, and replies. */
export function writingAgent(files: Readonly<Record<string, string>>): AgentScript {
  return function* ({ tools = [] }) {
    for (const [path, text] of Object.entries(files)) {
      for (const one of callsToWrite(tools, path, text)) yield one;
    }
    if (tools.some(({ function: { name } }) => name === 'submit')) yield call('submit');
    return 'Done. All tests pass.';
  };
}
