import type { Task } from '@temperkit/core';
import { z } from 'zod';
import { column, optionalColumn } from '../../parse.ts';
import { type CallContext, type Challenge, failed } from '../challenge.ts';
import { type CodingEnvironment, createCodingEnvironment } from '../environment.ts';
import { type Files, textOf } from '../files.ts';
import { type CodingOptions, codingSettingsSchema, settingsOf } from '../settings.ts';
import { assertionsIn, checkedProgram } from '../syntax.ts';
import { registering } from './codec.ts';
import { testByReplay } from './replay.ts';
import { type Stub, stubOf } from './stub.ts';
import { MisuseError, misuseIn } from './usage.ts';

/** The visible tests for the agent to run. `console.assert` alone would leave the exit code at 0. */
const testFile = ({ name, helpers }: Stub, tests: string): string => `const assert = require('assert');
const { ${name} } = require('./solution.js');
console.assert = (holds) => assert.ok(holds, 'A test failed.');
${helpers.replace(/^\s*\/\*(?:(?!\*\/)[\s\S])*\*\/\s*$/, '').trim()}
{
${tests.trim()}
}
console.log('The visible tests passed.');
`;

/** Write a JavaScript function from its stub, as in HumanEval-X. Scores 1 if all the `test` column's assertions hold. */
export function functionEnvironment(options: CodingOptions = {}): CodingEnvironment {
  const settings = settingsOf(codingSettingsSchema, options);

  function challengeOf(task: Task): Challenge {
    const stub = stubOf(task);
    const hidden = column(task, 'test', z.string(), `Add JavaScript that calls ${stub.name} and asserts.`);
    const visible = optionalColumn(task, 'example_test', z.string())?.trim() ?? '';
    checkedProgram(task, 'the "test" column', hidden);
    checkedProgram(task, 'the "example_test" column', visible);
    const misuse = misuseIn(stub, hidden);
    if (misuse) throw new MisuseError(task, stub, misuse);

    const exportLine = `module.exports = { ${stub.name} };\n`;
    const runOf = (tests: string) => async (files: Files, context: CallContext) => {
      const source = textOf(files, 'solution.js');
      if (source === undefined) return failed('There is no solution.js.');
      // A file that was written anew often loses its last line.
      const solution = `${source}\n${registering(stub.classes)};if (typeof ${stub.name} === 'function') ${exportLine}`;
      const workspace = { ...files, 'solution.js': solution };
      return settings.asInNode(
        (runners, context) => testByReplay({ task, stub, tests, runners }, workspace, context),
        context,
      );
    };
    const howToTest = visible ? ' "node test.js" runs the visible tests.' : '';
    return {
      instructions: `Complete the function ${stub.name} in the workspace's solution.js, in CommonJS with no packages.${howToTest}`,
      files: { 'solution.js': `${stub.source}\n${exportLine}`, ...(visible && { 'test.js': testFile(stub, visible) }) },
      readOnly: visible ? ['test.js'] : [],
      sources: ['solution.js'],
      examples: assertionsIn(visible),
      visible: visible ? runOf(visible) : async () => ({ score: 1, report: 'This task has no visible tests.' }),
      hidden: runOf(hidden),
    };
  }

  return createCodingEnvironment({ challengeOf }, settings);
}
