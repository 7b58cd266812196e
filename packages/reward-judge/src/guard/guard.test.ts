import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as tick } from 'node:timers/promises';
import { scriptedChatModel } from '@temperkit/core/testing';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { instantClock } from '../testing/judges.ts';
import { guardModel } from './guard.ts';
import { SpendingCapError } from './ledger.ts';

const asking = (content, more = {}) => ({ messages: [{ role: 'user', content }], ...more });
const reply = (usage) => ({ message: { role: 'assistant', content: 'ok' }, finishReason: 'stop', usage });

async function scratch() {
  const directory = await mkdtemp(join(tmpdir(), 'temperkit-judge-'));
  onTestFinished(() => rm(directory, { recursive: true, force: true }));
  return directory;
}

describe('guardModel', () => {
  it('keeps to its concurrency, and counts tokens and cost', async () => {
    let [running, most] = [0, 0];
    const complete = async () => {
      most = Math.max(most, ++running);
      await tick();
      running--;
      return reply({ inputTokens: 1000, outputTokens: 100 });
    };
    const model = guardModel({ complete }, { concurrency: 3, prices: { input: 2, output: 10 } });
    await Promise.all(Array.from({ length: 10 }, () => model.complete(asking('q'))));
    expect(most).toBe(3);
    expect(model.usage()).toMatchObject({
      calls: 10,
      inputTokens: 10_000,
      outputTokens: 1000,
      cost: 0.03,
      estimated: 0,
    });
  });

  it('never passes its cap, however many calls are under way', async () => {
    const property = fc.asyncProperty(
      fc.integer({ min: 0, max: 9000 }),
      fc.integer({ min: 1, max: 12 }),
      async (cap, concurrency) => {
        const complete = ({ maxTokens }) => tick(reply({ inputTokens: 100, outputTokens: maxTokens }));
        const model = guardModel({ complete }, { concurrency, prices: { input: 1e6, output: 1e6 }, maxCost: cap });
        const calls = await Promise.allSettled(
          Array.from({ length: 20 }, () => model.complete(asking('q', { maxTokens: 400 }))),
        );
        expect(model.usage().cost).toBeLessThanOrEqual(cap);
        // Nor does it stop while there is room for a whole call.
        expect(model.usage().cost).toBeGreaterThan(cap - 750);
        expect(calls.filter(({ reason }) => SpendingCapError.is(reason))).toHaveLength(20 - model.usage().calls);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  it('estimates the tokens that a server does not report, so that the cap still binds', async () => {
    const model = guardModel({ complete: async () => reply({ inputTokens: 0, outputTokens: 0 }) });
    await model.complete(asking('word '.repeat(400)));
    expect(model.usage().estimated).toBe(1);
    expect(model.usage().inputTokens).toBeGreaterThan(400);
  });

  it('holds back other calls too after a Retry-After', async () => {
    const clock = instantClock();
    const limited = Object.assign(new Error('slow down'), {
      status: 429,
      headers: new Headers({ 'retry-after': '9' }),
    });
    const model = guardModel(scriptedChatModel([limited, 'ok']), { clock, retries: 0 });
    await expect(model.complete(asking('first'))).rejects.toThrow('failed with status 429: slow down');
    await model.complete(asking('second'));
    expect(clock.waits).toEqual([9000]);
  });

  it('resolves on abort, whether running or queued, even if the model pays no heed', async () => {
    const controller = new AbortController();
    const model = guardModel({ complete: () => new Promise(() => {}) }, { concurrency: 1 });
    const calls = ['a', 'b'].map((content) => model.complete(asking(content, { signal: controller.signal })));
    await tick();
    controller.abort();
    expect((await Promise.all(calls)).map(({ finishReason }) => finishReason)).toEqual(['aborted', 'aborted']);
    await tick();
    expect(model.usage()).toMatchObject({ calls: 1, retries: 0 });
  });

  it('refuses a cap that it could not enforce', () => {
    expect(() => guardModel(scriptedChatModel([]), { maxCost: 5 })).toThrow('maxCost needs prices');
  });
});

describe('the cache', () => {
  it('answers the same request to the same model, free, in another instance', async () => {
    const directory = await scratch();
    const open = (model, text, more) =>
      guardModel(
        scriptedChatModel(() => text),
        { cache: { directory, model }, ...more },
      );
    const ask = async (model, request) => (await model.complete(request)).message.content;
    await ask(open('m', 'old'), { temperature: 0, ...asking('q') });
    const broke = open('m', 'new', { maxTotalTokens: 0 });
    expect(await ask(broke, asking('q', { temperature: 0, signal: new AbortController().signal }))).toBe('old');
    expect(broke.usage()).toMatchObject({ calls: 0, cached: 1, inputTokens: 0 });
    expect(await ask(open('m', 'new'), asking('q', { temperature: 1 }))).toBe('new');
    expect(await ask(open('other', 'new'), asking('q', { temperature: 0 }))).toBe('new');
  });

  it('keeps no empty reply, and survives a damaged file or a lost folder', async () => {
    const directory = await scratch();
    const model = guardModel(scriptedChatModel(['', 'one', 'two', 'three']), { cache: { directory, model: 'm' } });
    const ask = async () => (await model.complete(asking('q'))).message.content;
    expect([await ask(), await ask(), await ask()]).toEqual(['', 'one', 'one']);
    await writeFile(join(directory, (await readdir(directory))[0]), '{"formatVersion": 1, "mess');
    expect(await ask()).toBe('two');
    await rm(directory, { recursive: true });
    expect([await ask(), model.usage().unsaved]).toEqual(['three', 1]);
  });
});
