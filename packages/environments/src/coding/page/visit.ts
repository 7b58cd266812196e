import { posix } from 'node:path';
import { InputError, messageOf, OutageError, type Task } from '@temperkit/core';
import type { Browser, BrowserContext, Page, Route } from 'playwright-core';
import type { Files } from '../files.ts';
import { needsAction, watchIdle } from './idle.ts';
import { type Check, selectorOf, takeStep } from './steps.ts';

/** A secure context, as a deployed page has, under a name that is reserved never to exist. */
const ORIGIN = 'https://workspace.invalid';
/** An element that vanishes as it is read would otherwise be waited for. */
const TWIN_READ_MS = 1000;
const POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:";
const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.mjs': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
};

/** Runs before the page: its own handlers cannot hide an error, and its random numbers repeat. */
const PRELUDE = `{
  for (const type of ['error', 'unhandledrejection']) addEventListener(type, (event) => event.target === window && event.stopImmediatePropagation(), true);
  let seed = 1;
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}`;

export interface Visit {
  task: Task;
  files: Files;
  settleMs: number;
  timeoutMs: number;
  signal?: AbortSignal;
}

function pathOf({ pathname }: URL): string {
  const path = pathname.slice(1).replace(/(^|\/)$/, '$1index.html');
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

function serve(files: Files, route: Route): Promise<void> {
  const url = new URL(route.request().url());
  if (url.origin !== ORIGIN) return route.abort('blockedbyclient');
  const path = pathOf(url);
  const contents = Object.hasOwn(files, path) ? files[path] : undefined;
  if (contents === undefined) return route.fulfill({ status: 404, body: 'Not found' });
  const headers = {
    'content-type': TYPES[posix.extname(path)] ?? 'application/octet-stream',
    'content-security-policy': POLICY,
  };
  return route.fulfill({ headers, body: Buffer.from(contents) });
}

/** On a blank page, so that a typo in a task is not held against every attempt. */
async function checkSelectors(page: Page, { id }: Task, { name, steps }: Check): Promise<void> {
  for (const selector of new Set(steps.flatMap((step) => selectorOf(step) ?? []))) {
    await page
      .locator(selector)
      .count()
      .catch((cause) => {
        if (page.isClosed() || !/selector/.test(messageOf(cause))) throw cause;
        throw new InputError(`Task "${id}", check "${name}": ${selector} is not a valid selector.`, { cause });
      });
  }
}

async function openPage(context: BrowserContext, files: Files): Promise<Page> {
  context.setDefaultTimeout(0);
  await context.addInitScript(PRELUDE);
  await context.route('**/*', (route) => serve(files, route).catch(() => undefined));
  const page = await context.newPage();
  page.on('dialog', (dialog) => dialog.accept().catch(() => undefined));
  return page;
}

async function follow(open: () => Promise<Page>, check: Check, { task, settleMs }: Visit, startClock: () => void) {
  const [page, twin] = [await open(), needsAction(check) ? await open() : undefined];
  const errors: string[] = [];
  page.context().on('weberror', (event) => errors.push(`runtime error: ${messageOf(event.error())}`));
  await checkSelectors(page, task, check);
  startClock();
  await Promise.all([twin?.goto(`${ORIGIN}/`), page.goto(`${ORIGIN}/`)]);
  twin?.setDefaultTimeout(TWIN_READ_MS);
  const idle = twin && watchIdle(twin, check);
  for (const step of check.steps) {
    const fault = errors[0] ?? (await takeStep(page, step, settleMs));
    if (fault) return errors[0] ?? fault;
  }
  startClock();
  return errors[0] ?? (await idle?.fault());
}

/** Runs one check on a page of its own, with empty storage, and returns its fault if it has one. */
export async function runCheck(browser: Browser, check: Check, visit: Visit): Promise<string | undefined> {
  const { timeoutMs, signal } = visit;
  const contexts: BrowserContext[] = [];
  let timer: NodeJS.Timeout | undefined;
  let isLate = false;
  const close = () => Promise.allSettled(contexts.map((context) => context.close()));
  async function open(): Promise<Page> {
    const viewport = { width: check.width ?? 1280, height: 720 };
    const fixed = { locale: 'en-US', timezoneId: 'UTC', serviceWorkers: 'block', acceptDownloads: false } as const;
    const context = await browser.newContext({ viewport, ...fixed });
    contexts.push(context);
    signal?.throwIfAborted();
    return openPage(context, visit.files);
  }
  try {
    signal?.addEventListener('abort', close);
    const fault = await follow(open, check, visit, () => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        isLate = true;
        void close();
      }, timeoutMs);
    });
    signal?.throwIfAborted();
    return fault;
  } catch (cause) {
    signal?.throwIfAborted();
    if (InputError.is(cause)) throw cause;
    // Before the page has loaded, nothing is its fault.
    if (!timer || !browser.isConnected()) throw new OutageError(`The browser failed: ${messageOf(cause)}`, { cause });
    return isLate ? 'the page did not respond in time' : messageOf(cause).split('\n', 1)[0];
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', close);
    await close();
  }
}
