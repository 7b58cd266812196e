/** That the runner can fail. */
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { read } from '../pages.ts';
import { missingLine } from './output.ts';
import { linkPackages } from './project.ts';
import { runSteps } from './run-steps.ts';
import { LEFT_TO_CI, stepsOf } from './steps.ts';
import { Terminal } from './terminal.ts';

const fence = (language, text) => `\`\`\`${language}\n${text}\n\`\`\`\n\n`;

async function runPage(...blocks) {
  const folder = await mkdtemp(join(tmpdir(), 'temperkit-runner-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await linkPackages(folder);
  const terminal = new Terminal(folder, { PATH: `${folder}/node_modules/.bin:${process.env.PATH}` });
  await runSteps(stepsOf(blocks.join('')), folder, terminal).finally(() => terminal.close());
  return folder;
}

test.for([
  ['an unknown language', [fence('bash', 'true')], /language "bash"/],
  ['no language', [fence('', 'true')], /language ""/],
  ['a marker', [fence('sh skip', 'false')], /language "sh skip"/],
  ['a title on a command', [fence('sh title="a.sh"', 'false')], /cannot be in/],
  ['an indented block', ['    false\n'], /language ""/],
  ['an unused file', [fence('csv title="a.csv"', 'a'), fence('sh', '# a.csv\necho data.csv')], /Nothing uses a\.csv/],
  ['an unused module', [fence('ts', '// reward.ts\nexport default 1;')], /Nothing uses reward\.ts/],
  ['a failing command', [fence('sh', 'true\nfalse\ntrue')], /exited with 1/],
  ['a failing command in a list', ['- Then:\n\n  ```sh\n  false && true\n  ```\n'], /exited with 1/],
  ['a failing pipe', [fence('sh', 'false | cat')], /exited with 1/],
  ['a script that throws', [fence('ts', "throw new Error('thrown');")], /thrown/],
  ['a mistyped setting', [fence('yaml', 'rl: { stpes: 2 }')], /was refused/],
  ['a recipe that is refused', [fence('yaml', '# a.yaml\nmodle: a')], /exited with 2/],
  ['output that is not printed', [fence('sh', 'echo one'), fence('text', 'two')], /shows "two"/],
])('fails on %s', async ([, blocks, message]) => {
  await expect(runPage(...blocks)).rejects.toThrow(message);
});

test('keeps files, the folder and variables from block to block', async () => {
  const folder = await runPage(
    fence('csv title="data/a.csv"', 'a,b'),
    fence('sh', "cd data # it's there\nexport WORD='two\nlines'"),
    fence('sh', 'cat a.csv \\\n  > copy\necho "$WORD" >> copy'),
  );
  expect(await readFile(join(folder, 'data/copy'), 'utf8')).toBe('a,b\ntwo\nlines\n');
});

test('leaves a server running for later blocks, and then stops it', async () => {
  const server = `// server.js
    import { writeFileSync } from 'node:fs';
    import { createServer } from 'node:http';
    const server = createServer((_, response) => response.end('here')).listen(0, '127.0.0.1', () => {
      const url = 'http://127.0.0.1:' + server.address().port;
      writeFileSync('url', url);
      console.error('It is at ' + url + '. Ctrl-C stops.');
    });
    process.on('SIGINT', () => process.exit(writeFileSync('stopped', 'yes')));`;
  const call = 'node -e "fetch(\'$(cat url)\').then((reply) => reply.text()).then(console.log)"';
  const folder = await runPage(fence('js', server), fence('sh', `node server.js\n${call}`), fence('text', 'here'));
  expect(await readFile(join(folder, 'stopped'), 'utf8')).toBe('yes');
});

test('compares output by its words and their order, and not by its figures', () => {
  const printed = 'Reading\nScore:  0.5 on 1,200 rows\nTrained in 1 min 3 s.\n';
  expect(missingLine('Score: 0.75 on … rows\n…\nTrained in 58 s.', printed)).toBeUndefined();
  expect(missingLine('Trained in 58 s.\nReading', printed)).toBe('Reading');
  expect(missingLine('Score: 0.5', printed)).toBe('Score: 0.5');
});

test('CI runs the samples, and the one command that is left to it', () => {
  for (const command of ['npm run test:docs', LEFT_TO_CI])
    expect(read('.ci/run')).toMatch(RegExp(`^ *${command}`, 'm'));
});
