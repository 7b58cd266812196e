import { InputError, type Task } from '@temperkit/core';
import { z } from 'zod';
import { column, optionalColumn } from '../../parse.ts';
import { type CallContext, type Challenge, failed } from '../challenge.ts';
import { type CodingEnvironment, createCodingEnvironment } from '../environment.ts';
import { type Files, filesSchema, pathSchema, withAddedFiles } from '../files.ts';
import { type CodingOptions, codingSettingsSchema, settingsOf } from '../settings.ts';
import { checkedProgram } from '../syntax.ts';
import { casesSchema, isSuite, runCases, TEST_FILE, type TestCase } from './cases.ts';

const TEST_PATH = /(^|\/)((tests?|__tests__|spec)\/|(test|conftest)[._])|[._](test|spec)\.\w+$/;

/** Fix a bug in a small repository. Scores 1 if all visible and hidden tests pass. */
export function repositoryEnvironment(options: CodingOptions = {}): CodingEnvironment {
  const settings = settingsOf(codingSettingsSchema, options);

  function challengeOf(task: Task): Challenge {
    const own = column(task, 'files', filesSchema, 'Add the repository as { "path": "contents" }.');
    const hidden = column(
      task,
      'hidden_tests',
      casesSchema.min(1),
      'Add a list such as [{ "code": "1 + 1", "expected": 2 }].',
    );
    const visible = optionalColumn(task, 'visible_tests', casesSchema) ?? [];
    const fixed =
      optionalColumn(task, 'read_only', z.array(pathSchema)) ?? Object.keys(own).filter((path) => TEST_PATH.test(path));
    const unknown = fixed.find((path) => !Object.hasOwn(own, path));
    if (unknown) throw new InputError(`Task "${task.id}": "read_only" names ${unknown}, which is not in "files".`);
    for (const [name, tests] of Object.entries({ visible_tests: visible, hidden_tests: hidden })) {
      for (const [index, test] of tests.entries())
        if ('code' in test) checkedProgram(task, `${name}[${index}]`, test.code);
    }

    const hasCode = visible.some((test) => 'code' in test);
    const listed = `[\n${visible.map((test) => `  ${JSON.stringify(test)}`).join(',\n')}\n]\n`;
    const added = {
      ...(visible.length > 0 && { 'tests.json': listed }),
      ...(hasCode && { 'run-tests.cjs': TEST_FILE }),
    };
    const howToTest = hasCode ? ', which "node run-tests.cjs" runs' : '';
    const files = withAddedFiles(task, own, added);
    const sources = Object.keys(own).filter((path) => !fixed.includes(path) && !/\.(md|txt)$/i.test(path));
    const run = (cases: readonly TestCase[], workspace: Files, context: CallContext) =>
      settings.asInNode(({ code }, context) => runCases(code, cases, workspace, context), context);
    return {
      instructions: `The repository is in the workspace.${visible.length > 0 ? ` Its visible tests are in tests.json${howToTest}.` : ''}`,
      files,
      readOnly: [...fixed, ...Object.keys(added)],
      sources,
      examples: visible.flatMap((test) => ('code' in test ? [test.code] : [])),
      visible: (workspace, context) => run(visible, workspace, context),
      async hidden(workspace, context) {
        // Tests that pass without any fix would reward an idle agent.
        const isUntouched = [...Object.keys(files), ...Object.keys(workspace)].every(
          (path) => workspace[path] === files[path],
        );
        if (isUntouched) return failed('Nothing was changed.');
        const outcome = await run([...visible, ...hidden], workspace, context);
        return { ...outcome, isForgeable: hidden.some((test) => isSuite(test, fixed)) };
      },
    };
  }

  return createCodingEnvironment({ challengeOf }, settings);
}
