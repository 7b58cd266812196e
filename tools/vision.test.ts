/** Images through the commands and the stages, on a tiny random model that transformers wrote. */
import { cp, mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { createRandom, jsonLines } from '@temperkit/core';
import { zoomTool } from '@temperkit/environments';
import { imageBytes, imageFromFile, imageFromPixels } from '@temperkit/images';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { inBrowser, useBrowser } from '../apps/cli/src/testing/browser.ts';
import { createWorkspace } from '../apps/cli/src/testing/workspace.ts';
import { lacksQueueServer, startQueueServer } from '../packages/cluster/src/testing/server.ts';

const MODEL = fileURLToPath(new URL('../packages/engine/fixtures/idefics3', import.meta.url));
const { path, cli, json, weightsOf, remove } = await createWorkspace();
afterAll(remove);
const visit = useBrowser();

const linesOf = async (file) =>
  (await readFile(path(file), 'utf8'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const writeRecipe = (name, recipe) => writeFile(path(name), JSON.stringify({ runtime: { threads: 1 }, ...recipe }));
const pictures = Array.from({ length: 24 }, (_, i) => ({
  image: `pictures/${i}.png`,
  question: 'Is it light?',
  answer: String(i % 2),
}));
/** The zoom tool, with a reward that tells any two attempts apart, so that every step has a gradient. */
const ENVIRONMENT = `import { visualEnvironment } from '${new URL('../packages/environments/dist/index.js', import.meta.url)}';
export default { ...visualEnvironment(), grade: async (_, attempts) => attempts.map((_, i) => 1 + i) };`;
const ZOOMING = {
  environment: 'zooming.mjs',
  harness: { from: [{ prompt: 'none' }], limits: { turns: 2 } },
};

beforeAll(async () => {
  await cp(MODEL, path('vlm'), { recursive: true });
  await mkdir(path('data/pictures'), { recursive: true });
  const random = createRandom(0);
  for (const { image, answer } of pictures) {
    const data = new Uint8Array(3 * 64).map(() => 170 * Number(answer) + 80 * random());
    await writeFile(path('data', image), await imageBytes(await imageFromPixels({ width: 8, height: 8, data })));
  }
  await writeFile(path('data/train.jsonl'), jsonLines(pictures.slice(0, 16)));
  await writeFile(path('data/test.jsonl'), jsonLines(pictures.slice(16)));
  await writeFile(path('zooming.mjs'), ENVIRONMENT);
});

test('score --messages gives what transformers does, and chat shows the model an image', async () => {
  for (const { messages, split, tokens, start, logprobs } of JSON.parse(
    await readFile(path('vlm/expected.json'), 'utf8'),
  ).conversations) {
    const parts = (content) =>
      content.map((part) => (part.path ? { type: 'image_url', image_url: { url: part.path } } : part));
    await writeFile(
      path('vlm/talk.json'),
      JSON.stringify(messages.map(({ role, content }) => ({ role, content: parts(content) }))),
    );
    expect(await json(`score --model vlm --messages vlm/talk.json ${split ? '--split-images' : ''}`)).toEqual({
      tokens: tokens.slice(start),
      logprobs: logprobs.map((value) => expect.closeTo(value, 4)),
    });
  }
  const ask = (flags) => json(`chat --model vlm --max-tokens 1 ${flags} Hi`);
  const [plain, shown] = [await ask(''), await ask('--image vlm/wide.png --image vlm/tall.png')];
  expect(shown.usage.inputTokens - plain.usage.inputTokens).toBe(2 * 7 - 1);
  for (const command of ['chat --model base --image vlm/wide.png Hi', 'score --model base --messages vlm/talk.json']) {
    expect(await cli(command)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/has an image, and .*base reads only text/),
    });
  }
  expect(await cli('chat --model vlm --image gone.png Hi')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('gone.png does not exist'),
  });
});

test('SFT learns from the pictures alone, names bad ones first, leaves out a test picture, and notices a changed one', async () => {
  const rows = [...pictures.slice(0, 17), { ...pictures[0], image: 'pictures/gone.png' }];
  await writeFile(path('data/sft.jsonl'), jsonLines(rows));
  const recipe = (data) => ({
    model: './vlm',
    sft: { data: `${data}/sft.jsonl`, epochs: 15, batchSize: 4, learningRate: 5e-3 },
    domains: { light: { test: `${data}/test.jsonl`, verifier: 'number' } },
    eval: { greedy: 'only', maxTokens: 4 },
  });
  await writeRecipe('sft.json', recipe('data'));
  const { stdout, stderr } = await cli('run sft.json --out sft --json');
  expect(stderr).toMatch(/sft\.jsonl line 18 is skipped: The image .*gone\.png does not exist.*sft \d+\/60/s);
  const { evals, warnings } = JSON.parse(stdout);
  expect([evals.at(-1).score, warnings]).toEqual([
    1,
    expect.arrayContaining([expect.stringMatching(/1 rows are left out.*line 17/)]),
  ]);
  expect(
    (await json('eval --model sft/model --data data/test.jsonl --verifier number --greedy-only')).evals[0].score,
  ).toBe(1);

  await cp(path('data'), path('moved'), { recursive: true });
  await writeRecipe('sft.json', recipe('moved'));
  expect((await json('run sft.json --out sft')).evals).toEqual(evals);
  await cp(path('moved/pictures/2.png'), path('moved/pictures/0.png'));
  expect(await cli('run sft.json --out sft')).toMatchObject({ code: 2, stderr: expect.stringContaining('sft.data') });
  expect(await cli('run sft.json --out text --set model=./base')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('base reads only text'),
  });
});

test('train takes a table of pictures and labels, and DPO pairs that differ only by their picture', async () => {
  await writeFile(
    path('data/labels.csv'),
    ['image,label', ...pictures.map(({ image, answer }) => `${image},${answer === '1' ? 'light' : 'dark'}`)].join('\n'),
  );
  const { stdout } = await cli('train vlm data/labels.csv --out labels --set sft.maxSteps=2');
  expect(stdout).toContain('--image FILE');
  const pairs = pictures.map(({ image, question, answer }) => ({
    image,
    prompt: question,
    chosen: answer,
    rejected: String(1 - answer),
  }));
  await writeFile(path('data/pairs.jsonl'), jsonLines(pairs));
  await writeRecipe('dpo.json', {
    model: './vlm',
    dpo: { data: 'data/pairs.jsonl', epochs: 6, batchSize: 6, learningRate: 3e-3, validation: 0.25 },
  });
  const { stages } = await json('run dpo.json --out dpo');
  expect(stages[0].validation.best.accuracy).toBe(1);
});

/** A model that has learned to zoom once and then answer. */
let zoomer: Promise<void> | undefined;
async function trainZoomer() {
  const rows = [];
  for (const { image, question, answer } of pictures.slice(0, 8)) {
    const tool = zoomTool([await imageFromFile(path('data', image))]);
    const calls = [{ id: 'c', type: 'function', function: { name: 'zoom', arguments: '{"x":9,"y":9}' } }];
    const result = { role: 'tool', tool_call_id: 'c', ...(await tool.run({ x: 9, y: 9 }, {})) };
    const messages = [
      { role: 'user', content: question },
      { role: 'assistant', tool_calls: calls },
      result,
      { role: 'assistant', content: answer },
    ];
    rows.push({ image, messages, tools: [tool.spec] });
  }
  await writeFile(path('data/zoom.jsonl'), jsonLines(rows));
  await writeRecipe('zoomer.json', {
    model: './vlm',
    sft: { data: 'data/zoom.jsonl', epochs: 70, batchSize: 2, learningRate: 8e-3 },
  });
  await json('run zoomer.json --out zoomer');
}

async function writeRlRecipe(name, data, more = {}) {
  zoomer ??= trainZoomer();
  await zoomer;
  await writeRecipe(name, {
    model: './zoomer/model',
    domains: { light: { ...ZOOMING, train: `${data}/train.jsonl` } },
    rollouts: { groups: 2, groupSize: 3, maxTokens: 90 },
    rl: {
      steps: 6,
      learningRate: 1e-5,
      efforts: { max: { multiplier: null }, low: { multiplier: 1, steps: 1 } },
      budgetSamples: 1,
    },
    mopd: { steps: 2, learningRate: 1e-6, sft: { steps: 80, batchSize: 2, learningRate: 3e-3 } },
    checkpoints: { everySteps: 1 },
    eval: { split: 'none' },
    ...more,
  });
}
const killAt = (step) => ({ onLine: (line, child) => line.includes(step) && child.kill('SIGKILL') });

test("RL, distillation and a draft run through tools' images, and end the same after a kill", async () => {
  await writeRlRecipe('rl.json', 'data', { draft: { prompts: 2, samples: 1, epochs: 1 } });
  const { maxLogprobGap, comparedTokens, stages } = await json('run rl.json --out whole');
  expect([maxLogprobGap, comparedTokens > 1000, stages.map(({ id }) => id)]).toEqual([
    0,
    true,
    ['rl-light-max', 'rl-light-low', 'mopd-sft', 'mopd', 'draft'],
  ]);
  for (const log of ['rl-light-max', 'mopd']) {
    const spans = (await linesOf(`whole/trajectories/${log}.jsonl`)).flatMap(({ attempts }) =>
      attempts.flatMap(({ trajectory }) => trajectory.spans),
    );
    const zoomed = spans.filter(({ media }) => media.length === 2);
    expect(zoomed.length).toBeGreaterThan(spans.length / 3);
    const { source, hash } = zoomed[0].media[1].image;
    expect(await imageFromFile(path('whole', source))).toMatchObject({ hash, width: 1 });
  }
  const ask = (flag) =>
    json(`chat --model whole/model --image data/pictures/1.png --seed 1 --max-tokens 30 ${flag} Hi`);
  expect(await ask('--draft-length 3')).toEqual(await ask('--no-draft'));

  expect((await cli('run rl.json --out killed', killAt('rl-light-max 3/6'))).signal).toBe('SIGKILL');
  await json('run rl.json --out killed');
  expect(await weightsOf('killed/model')).toBe(await weightsOf('whole/model'));
  expect(await readdir(path('killed/images'))).toEqual(await readdir(path('whole/images')));
});

inBrowser("those runs' reports show the images of attempts, and of the evaluation's prompts", async () => {
  for (const [run, section] of Object.entries({ whole: '#attempts', labels: '#replies' })) {
    const page = await visit(pathToFileURL(path(run, 'report.html')).href);
    const image = page.locator(`${section} img`).first();
    await expect.poll(() => image.evaluate(({ naturalWidth }) => naturalWidth), { timeout: 30_000 }).toBe(8);
  }
});

test('paused rollouts keep their images through a kill, though the files have moved', async () => {
  const paused = {
    rollouts: { groups: 4, groupSize: 3, maxTokens: 90, lambda: 0.3, temperature: 1.3 },
    rl: { steps: 8, learningRate: 1e-5 },
    mopd: undefined,
  };
  await cp(path('data'), path('here'), { recursive: true });
  await writeRlRecipe('paused.json', 'here', paused);
  expect((await cli('run paused.json --out paused', killAt('rl-light 4/8'))).signal).toBe('SIGKILL');
  expect(await readFile(path('paused/state.json'), 'utf8')).toMatch(/"paused".*data:image\/png/s);
  await rename(path('here'), path('there'));
  await writeRlRecipe('paused.json', 'there', paused);
  expect(await json('run paused.json --out paused')).toMatchObject({ maxLogprobGap: 0, stages: [{ steps: 8 }] });
});

test.skipIf(lacksQueueServer)('a worker with its own copy of the pictures gives the same model', async () => {
  const short = { rl: { steps: 2, learningRate: 1e-4 }, mopd: undefined };
  await cp(path('data'), path('theirs'), { recursive: true });
  await writeRlRecipe('own.json', 'data', short);
  await writeRlRecipe('theirs.json', 'theirs', short);
  const server = await startQueueServer();
  const workers = new Set();
  const working = cli(`worker theirs.json --cluster ${server.url}`, { onLine: (_, child) => workers.add(child) });
  try {
    await json(`run own.json --out spread --cluster ${server.url}`);
  } finally {
    for (const worker of workers) worker.kill('SIGKILL');
    await Promise.all([working, server.stop()]);
  }
  await json('run own.json --out alone');
  expect(await weightsOf('spread/model')).toBe(await weightsOf('alone/model'));
  expect(await weightsOf('alone/model')).not.toBe(await weightsOf('zoomer/model'));
});
