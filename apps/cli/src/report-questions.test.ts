/** What people open a report for, asked of real runs in a real browser: in light, in dark and on a narrow screen. */

import { cp, open, readFile, writeFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { jsonLines } from '@temperkit/core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { hasNoBrowser, serveReport, startUntil, useBrowser } from './testing/browser.ts';
import { lastDigitProject } from './testing/last-digit.ts';
import { createWorkspace, type Workspace } from './testing/workspace.ts';

const VIEWS = {
  light: { colorScheme: 'light', viewport: { width: 1280, height: 800 } },
  dark: { colorScheme: 'dark', viewport: { width: 1280, height: 800 } },
  narrow: { colorScheme: 'light', viewport: { width: 375, height: 800 } },
};
const MARKUP = '</script><img src=x onerror=alert(1)>';

/** It takes its time, and throws once there is a file named `break`. */
const SLOW_REWARD = `import { existsSync } from 'node:fs';
export default async ({ task, reply }) => {
  await new Promise((resolve) => setTimeout(resolve, 200));
  if (existsSync('break')) throw new Error(${JSON.stringify(`the database is gone ${MARKUP}`)});
  return Number(reply === task.answer);
};`;
const OWN_STAGE = `export default ({ format }) => ({
  id: 'polish', kind: 'custom', name: 'polish', from: 'dpo', needs: ['dpo'], steps: 3, stepsKey: 'steps', optimizer: { learningRate: 1e-4 }, settings: {},
  prepare: async () => ({ rows: () => ({ next: async (step) => ({
    rows: [{ tokens: [1, 2], mask: [0, 1], temperature: 1, objective: { kind: 'weights', weights: [1] } }], metrics: { shine: step + 1 },
  }) }) }),
});`;

const visit = useBrowser();
let workspace: Workspace;
let project: Awaited<ReturnType<typeof lastDigitProject>>;
const summaries = {};
const printed = {};

beforeAll(async () => {
  if (hasNoBrowser) return;
  workspace = await createWorkspace();
  project = await lastDigitProject(workspace);
  const { path } = workspace;
  const pairs = [...Array(40).keys()].map((n) => ({ prompt: `${MARKUP}${n}`, chosen: '1', rejected: '2' }));
  await writeFile(path('pairs.jsonl'), jsonLines(pairs));
  const noted = (await linesOf('digits-train.jsonl')).map((task) => ({ ...task, [MARKUP]: 1 }));
  await writeFile(path('noted.jsonl'), jsonLines(noted));
  await writeFile(path('polish.mjs'), OWN_STAGE);
  await writeFile(path('slow.mjs'), SLOW_REWARD);
  await writeFile(
    path('sft.yaml'),
    'model: ./base\nsft: { data: digits-sft.jsonl, validation: 0.1, epochs: 3, learningRate: 1e-2 }',
  );
  await writeFile(
    path('dpo.yaml'),
    'model: ./base\ndpo: { data: pairs.jsonl, validation: 0.2, batchSize: 4 }\nstages: [{ use: polish.mjs }]',
  );
  const runs = {
    sound: () => project.runFrom('sound'),
    tight: () => project.runFrom('tight', 'domains.digits.train=noted.jsonl', 'rl.efforts.low.multiplier=0.1'),
    sft: () => workspace.cli('run sft.yaml --out sft --json'),
    dpo: () => workspace.cli('run dpo.yaml --out dpo --json'),
  };
  await Promise.all(
    Object.entries(runs).map(async ([name, run]) => {
      const { code, stdout, stderr } = await run();
      expect(code, stderr).toBe(0);
      summaries[name] = JSON.parse(stdout);
      printed[name] = stderr
        .split('\n')
        .flatMap((line) => /^warning: (.*)/.exec(line)?.[1].replace(`${path()}/`, '') ?? []);
    }),
  );
  await workspace.json('report tight sound --out both.html');
});
afterAll(() => workspace?.remove());

const urlOf = (file) => pathToFileURL(workspace.path(file)).href;
const linesOf = async (file) => (await readFile(workspace.path(file), 'utf8')).trim().split('\n').map(JSON.parse);
const chart = (page, stage, title) => page.locator(`#stage-${stage} svg[aria-label="${title}"]`);
const texts = (locator) => locator.allTextContents();
const topOf = async (locator) => (await locator.boundingBox()).y;

describe.skipIf(hasNoBrowser).each(Object.entries(VIEWS))('in the %s view', (name, view) => {
  /** Every page must also fit its screen, and be in the colours of its scheme. */
  async function openSaved(file, hash = '') {
    const page = await visit(urlOf(file) + hash, { ...view, offline: true });
    await page.locator('#stages svg').first().waitFor();
    const look = await page.evaluate(
      '[document.documentElement.scrollWidth, getComputedStyle(document.body).backgroundColor]',
    );
    expect(look).toEqual([view.viewport.width, name === 'dark' ? 'rgb(19, 21, 24)' : 'rgb(247, 247, 245)']);
    return page;
  }

  test('the first screen has the gain with its interval, the cost and every warning, and all ticks are round', async () => {
    const page = await openSaved('tight/report.html');
    const { evals, overBase, model } = summaries.tight;
    const isShipped = ({ effort, decoding }) => model.name.endsWith(`-${effort}`) && decoding === 'greedy';
    const [{ difference, ci95 }, { sampledTokens }] = [overBase.find(isShipped), evals.find(isShipped)];
    const [gain, low, high] = [difference, ...ci95].map((value) => `+${(100 * value).toFixed(1)}`);
    const headline = await page.locator('.headline').textContent();
    expect(headline).toContain(`a gain, ${gain} points (95% interval ${low} to ${high})`);
    expect(headline).toContain(`${sampledTokens.toFixed(1)} sampled tokens`);

    const warnings = await texts(page.locator('#warnings .warning'));
    expect(printed.tight.length).toBeGreaterThan(1);
    expect(printed.tight.filter((message) => !warnings.some((text) => text.startsWith(message)))).toEqual([]);
    expect(await topOf(page.locator('#warnings .warning').last())).toBeLessThan(view.viewport.height);

    for (const more of await page.locator('#stages summary').all()) await more.click();
    await chart(page, 'rl-digits-low', 'Learning rate').waitFor();
    const axes = await page
      .locator('svg [aria-label$="tick label"]')
      .evaluateAll((all) => all.map((axis) => [...axis.children].map((tick) => tick.textContent)));
    const numberOf = (text) => Number.parseFloat(text.replace('−', '-')) * ({ K: 1e3, M: 1e6 }[text.at(-1)] ?? 1);
    const isRound = (ticks) => {
      const gaps = ticks.slice(1).map((tick, i) => (numberOf(tick) - numberOf(ticks[i])).toExponential(3));
      return new Set(gaps).size === 1 && /^[125]\.000/.test(gaps[0]);
    };
    expect(axes.length).toBeGreaterThan(40);
    expect(axes.filter((ticks) => !isRound(ticks))).toEqual([]);
  });

  test('a stage that punished most correct attempts is marked, with the cause, the setting and the charts', async () => {
    const page = await openSaved('tight/report.html');
    expect(await page.locator('.stage.marked').evaluateAll((all) => all.map(({ id }) => id))).toEqual([
      'stage-rl-digits-low',
    ]);
    await page.locator('#warnings').getByRole('link', { name: 'Charts' }).click();
    const warning = page.locator('.stage.marked .warning');
    expect(await warning.textContent()).toMatch(
      /^Budget too tight.*100% of the correct attempts.*Raise rl\.efforts\.low\.multiplier/,
    );
    expect(await topOf(warning)).toBeLessThan(view.viewport.height / 2);
    for (const title of ['Over budget', 'Reward trained on']) {
      expect(await chart(page, 'rl-digits-low', title).locator('.training path').count(), title).toBe(1);
    }
  });

  test('training and validation share a chart and a sentence, and nothing covers the kept checkpoint', async () => {
    const page = await openSaved('sound/report.html');
    for (const { id, validation } of summaries.sound.stages.slice(1)) {
      const { start, best } = validation;
      expect(await page.locator(`#stage-${id} .story`).textContent()).toMatch(
        new RegExp(
          `^In training, the reward .* from ${start.score.toFixed(2)} to ${best.score.toFixed(2)} at step ${best.step}, which is kept`,
        ),
      );
      const reward = chart(page, id, 'Reward');
      expect(await reward.locator('.validation circle').count()).toBe(3);
      expect(await reward.getByText('kept').count()).toBe(1);
      const kept = reward.locator('.kept circle');
      await kept.evaluate((dot) => dot.scrollIntoView({ block: 'center' }));
      const isOnTop = (dot) => {
        const { x, y, width } = dot.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + width / 2) === dot;
      };
      expect(await kept.evaluate(isOnTop)).toBe(true);
      expect(await kept.getAttribute('cx')).toBe(
        await reward
          .locator('.validation circle')
          .nth(best.step / 8)
          .getAttribute('cx'),
      );
    }
  });

  test('a click on a chart lists the over-budget attempts of that step, and each filter and attempt has a link', async () => {
    const page = await openSaved('sound/report.html');
    const over = chart(page, 'rl-digits-low', 'Over budget');
    await over.evaluate((svg) => svg.scrollIntoView({ block: 'center' }));
    const [zero, eight] = await Promise.all([0, 1].map((i) => over.locator('.validation circle').nth(i).boundingBox()));
    await page.mouse.click(zero.x + zero.width / 2 + ((eight.x - zero.x) * 4) / 8, (await topOf(over)) + 60);

    const groups = (await linesOf('sound/trajectories/rl-digits-low.jsonl')).filter(({ step }) => step === 4);
    const attempts = groups.flatMap((group) =>
      group.attempts.map((attempt) => ({ ...attempt, limit: group.budget * group.scheduledMultiplier })),
    );
    const expectListed = async (some) => {
      expect(some.length).toBeGreaterThan(0);
      expect(some.length).toBeLessThan(attempts.length);
      const prompts = some.map(({ trajectory }) => trajectory.messages[0].content);
      await expect.poll(() => texts(page.locator('#attempts nav .preview:not(.reply)'))).toEqual(prompts);
    };
    await expectListed(attempts.filter(({ used, limit }) => used > limit));
    expect(page.url()).toContain('#attempts?stage=rl-digits-low&step=4&outcome=over-budget');
    expect(await topOf(page.locator('#attempts h2'))).toBeLessThan(200);

    await page.getByLabel('Outcome').selectOption('failed');
    await expectListed(attempts.filter(({ reward }) => reward === 0));
    await page.getByLabel('Outcome').selectOption('');
    await page.getByRole('searchbox').fill('LET ME');
    await expectListed(
      attempts.filter(({ trajectory }) => trajectory.messages[1].reasoning_content?.includes('let me')),
    );

    const last = page.locator('#attempts nav a').last();
    await last.click();
    const linked = await openSaved('sound/report.html', await last.getAttribute('href'));
    await expect.poll(() => texts(linked.locator('.group'))).toEqual(await texts(page.locator('.group')));
    expect(await linked.getByRole('searchbox').inputValue()).toBe('LET ME');
    expect(await topOf(linked.locator('#attempts h2'))).toBeLessThan(200);
  });

  test("the evaluation's replies stand side by side", async () => {
    const page = await openSaved('sound/report.html');
    const first = page.locator('#replies .task').first();
    expect(await texts(first.locator('h4'))).toEqual([
      'base',
      'cold start',
      expect.stringMatching(/^expert, \w+ effort$/),
    ]);
    const [{ prompt, answer }] = await linesOf('digits-test.jsonl');
    expect(await texts(first.locator('> .turns pre'))).toEqual([prompt, answer]);
    expect(await first.locator('[data-model=expert] pre').last().textContent()).toBe(answer);
    const tops = await Promise.all((await first.locator('h4').all()).map(topOf));
    expect(new Set(tops).size).toBe(name === 'narrow' ? 3 : 1);

    await page.getByRole('button', { name: 'gained' }).click();
    const { difference, n } = summaries.sound.overBase.find(({ decoding }) => decoding === 'greedy');
    expect(await page.locator('#replies > p').textContent()).toContain(
      `${Math.round(difference * n)} of them are gained`,
    );
  });

  test('an SFT-only run has both losses, and replies before and after', async () => {
    const page = await openSaved('sft/report.html');
    const { start, best } = summaries.sft.stages[0].validation;
    expect(await page.locator('.headline').textContent()).toContain(
      `from ${start.loss.toFixed(3)} to ${best.loss.toFixed(3)}`,
    );
    const loss = chart(page, 'sft', 'Loss');
    expect([await loss.locator('.training path').count(), await loss.locator('.validation circle').count()]).toEqual([
      1, 11,
    ]);
    const first = page.locator('#replies .task').first();
    const prompt = await first.locator('[data-role=user] pre').textContent();
    const [before, after] = await Promise.all(
      ['base', 'cold-start'].map((model) => first.locator(`[data-model=${model}] pre`).last().textContent()),
    );
    expect([before === after, after]).toEqual([false, prompt.at(-1)]);
    expect(await page.locator('#warnings').textContent()).toBe('No warnings.');
  });

  test("DPO and a user's own stage are drawn, and the prompts stay text", async () => {
    const page = await openSaved('dpo/report.html');
    for (const [stage, title] of [
      ['dpo', 'Loss'],
      ['dpo', 'Accuracy'],
      ['polish', 'shine'],
    ]) {
      expect(await chart(page, stage, title).locator('.training path').count(), title).toBe(1);
    }
    expect(await page.locator('#replies [data-role=user] pre').first().textContent()).toContain(MARKUP);
    expect(await page.locator('main img, main script').count()).toBe(0);
  });

  test('two runs are compared by settings, scores and curves', async () => {
    const page = await openSaved('both.html');
    const rows = await page
      .locator('#comparison tbody tr')
      .evaluateAll((all) => all.map(({ cells }) => [...cells].map((cell) => cell.textContent)));
    expect(rows.filter(([key]) => key.includes('.'))).toEqual([
      ['domains.digits.train', 'noted.jsonl', 'digits-train.jsonl'],
      ['rl.efforts.low.multiplier', '0.1', '0.9'],
    ]);
    const scoreIn = (run) =>
      summaries[run].evals.find(({ effort, decoding }) => effort === 'low' && decoding === 'sampled').score.toFixed(3);
    expect(
      rows
        .find(([key]) => key === 'digits, expert, low, test, sampled')
        .slice(1)
        .map((cell) => cell.slice(0, 5)),
    ).toEqual(['tight', 'sound'].map(scoreIn));
    expect(await chart(page, 'rl-digits-low', 'Over budget').locator('.other path, .training path').count()).toBe(2);
  });
});

test.skipIf(hasNoBrowser)(
  'a live page keeps its place in every view, and then says that the run died, and why',
  async () => {
    const args = await project.argsFor('live', [
      'domains.digits.verifier=',
      'domains.digits.reward=slow.mjs',
      'rl.steps=500',
      'rl.validateEvery=4',
      'rl.efforts=',
    ]);
    const run = await startUntil(workspace, args, /validation at step 4/);
    const server = await serveReport(workspace, 'live');
    const pages = await Promise.all(Object.values(VIEWS).map((view) => visit(server.match, view)));
    const placeOf = async (page) => ({
      top: Math.round(await topOf(page.locator('#attempts h2'))),
      url: page.url(),
      open: await page.locator('.group').textContent(),
      details: await page.locator('details[open]').count(),
      focus: await page.evaluate('document.activeElement.ariaLabel'),
    });
    for (const page of pages) {
      await page.locator('#stage-rl-digits summary').click();
      await page.locator('#stage-rl-digits').getByRole('link', { name: 'failed' }).click();
      await page.locator('#attempts nav a').nth(1).click();
      await page.getByRole('searchbox').focus();
    }
    const places = await Promise.all(pages.map(placeOf));
    const expectOnAll = async (selector, pattern) => {
      for (const page of pages)
        await expect
          .poll(() => texts(page.locator(selector)), { timeout: 30_000 })
          .toEqual([expect.stringMatching(pattern)]);
      expect(await Promise.all(pages.map(placeOf))).toEqual(
        places.map((place) => ({ ...place, top: expect.closeTo(place.top, -0.5) })),
      );
    };
    const [step] = /\d+$/.exec(await pages.at(-1).locator('.state').textContent());
    await expectOnAll('.state', new RegExp(`^running in rl-digits, after step (?!${step}$)`));

    run.child.kill('SIGKILL');
    await expectOnAll(
      '#ending',
      /The run died in rl-digits, after step \d+\..*killed from outside.*was using [\d.]+ GB/,
    );
    for (const page of pages) expect(await topOf(page.locator('.state.killed'))).toBeLessThan(40);

    const resumed = await startUntil(workspace, args, /validation at step/);
    await writeFile(workspace.path('break'), '');
    expect((await resumed.ended).code).toBe(2);
    for (const page of pages) {
      await expect
        .poll(() => texts(page.locator('#ending pre')), { timeout: 30_000 })
        .toEqual([expect.stringContaining(`the database is gone ${MARKUP}`)]);
    }
    server.child.kill('SIGINT');
    expect((await server.ended).code).toBe(130);
    await pages[0].getByText('This page is no longer up to date').waitFor();
  },
);

test.skipIf(hasNoBrowser)(
  'a run of 100,000 attempts opens without unpacking them, and any one can be found',
  async () => {
    await cp(workspace.path('sound'), workspace.path('long'), { recursive: true });
    const groups = await linesOf('sound/trajectories/rl-digits-max.jsonl');
    const log = await open(workspace.path('long/trajectories/rl-digits-max.jsonl'), 'w');
    for (let step = 1; step <= 250; step++) {
      await log.write(
        jsonLines(
          Array.from({ length: 100 }, (_, i) => ({
            ...groups[(step + i) % groups.length],
            step,
            task: `t${step}/${i}.`,
          })),
        ),
      );
    }
    await log.close();
    await workspace.json('report long --out long.html');
    const server = await serveReport(workspace, 'long');
    for (const url of [urlOf('long.html'), server.match]) {
      const page = await visit(url);
      await page.getByText('The first 50 attempts').waitFor();
      const fetched =
        "performance.getEntriesByType('resource').filter(({ name }) => name.includes('attempts/')).length";
      expect(await page.evaluate(fetched)).toBe(url === server.match ? 1 : 0);
      await page.getByLabel('Step').fill('177');
      await page.getByText('The first 50 attempts').waitFor();
      expect(await page.locator('.group p').first().textContent()).toContain('task t177/0.');
      await page.getByLabel('Step').fill('');
      await page.getByRole('searchbox').fill('t250/99.');
      await page.getByText('4 attempts match.').waitFor();
    }
  },
);
