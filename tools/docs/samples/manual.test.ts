/** `npm run test:docs`. CONTRIBUTING.md has the rules that samples follow. */
import { cp, mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { replies, serveChat } from '@temperkit/core/testing';
import { readSummary } from '@temperkit/pipeline';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { mockServer } from '../../../packages/remote/src/testing/mock.ts';
import { ROOT, run, toolNamed } from '../../release/workspace.ts';
import { PAGES, read, WRITTEN_PAGES } from '../pages.ts';
import { linkPackages, MODEL, writeProject } from './project.ts';
import { runSteps } from './run-steps.ts';
import { blocksOf, stepsOf } from './steps.ts';
import { Terminal } from './terminal.ts';

const [TUTORIAL, README] = ['docs/tutorial.md', 'README.md'];
const VERDICT = { criteria: [{ text: 'It is right.', weight: 1 }], scores: [{ criterion: 1, A: 1, B: 0 }] };

const scratch = await mkdtemp(join(tmpdir(), 'temperkit-docs-'));
await linkPackages(scratch);
afterAll(() => rm(scratch, { recursive: true }));

async function runPage(page, folder, variables) {
  // A reader's shell has nothing of the `npm run` that started this.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD$|TEMPERKIT_CLUSTER$)/.test(name));
  const terminal = new Terminal(folder, { ...Object.fromEntries(inherited), ...variables });
  onTestFinished(() => terminal.close());
  // A dry run asks a training server what it serves, so the server in a part of a recipe is a mock.
  const url = await mockServer({ get_server_capabilities: () => ({ supported_models: [{ model_name: MODEL }] }) });
  const steps = stepsOf(read(page)).map((step) =>
    step.kind === 'fragment' ? { ...step, text: step.text.replaceAll('http://127.0.0.1:8000', url) } : step,
  );
  await runSteps(steps, folder, terminal);
}

describe('in a checkout, with the real model', () => {
  // npm finds the checkout's scripts from any folder in it, and the developer's own runs/ is left alone.
  const folder = join(ROOT, '.cache', basename(scratch));
  beforeAll(async () => {
    await mkdir(folder, { recursive: true });
    await symlink(join(ROOT, 'examples'), join(folder, 'examples'));
    return () => rm(folder, { recursive: true });
  });

  test(TUTORIAL, async () => {
    await runPage(TUTORIAL, folder);
    const { evals } = await readSummary(join(folder, 'runs/triage'));
    // Guessing among its six labels scores 0.17.
    expect(evals.find(({ model }) => model === 'base').score).toBeLessThan(0.17);
    expect(evals.at(-1).score).toBeGreaterThan(0.7);
  }, 600_000);

  // Its `train` finds the tutorial's finished run.
  test(README, () => runPage(README, folder), 600_000);
});

describe('in a project, with tiny models', () => {
  const project = { folder: '', variables: {} };
  beforeAll(async () => {
    Object.assign(project, await writeProject(scratch));
    const judge = await serveChat([], replies(JSON.stringify(VERDICT)));
    Object.assign(project.variables, { JUDGE_URL: judge.baseURL, JUDGE_MODEL: 'scripted', JUDGE_KEY: 'none' });
    // A run remembers where its recipe was, so every page works at the same path.
    await cp(project.folder, join(scratch, 'untouched'), { recursive: true });
    return judge.close;
  });

  test.for(WRITTEN_PAGES.filter((page) => ![TUTORIAL, README].includes(page)))('%s', async (page) => {
    await rm(project.folder, { recursive: true });
    await cp(join(scratch, 'untouched'), project.folder, { recursive: true });
    await runPage(page, project.folder, project.variables);
  });
});

test("the types of the manual's TypeScript, and of that in the packages' and examples' READMEs", async () => {
  const folder = join(scratch, 'types');
  for (const page of [...WRITTEN_PAGES, ...PAGES.filter((path) => /^(packages|apps|native|examples)\//.test(path))]) {
    for (const [index, { language, text, file = `block-${index + 1}.ts` }] of blocksOf(read(page)).entries()) {
      if (language !== 'ts') continue;
      await mkdir(dirname(join(folder, page, file)), { recursive: true });
      await writeFile(join(folder, page, file), text);
    }
  }
  const config = {
    extends: join(ROOT, 'tsconfig.json'),
    compilerOptions: { customConditions: [] },
    include: ['.'],
    exclude: [],
  };
  await writeFile(join(folder, 'tsconfig.json'), JSON.stringify(config));
  await run([toolNamed('tsc')], folder);
});
