import { posix } from 'node:path';
import { InputError, messageOf, OutageError, type Task } from '@temperkit/core';
import type { Browser, BrowserContext, Page, Route } from 'playwright-core';
import type { Files } from '../files.ts';
import { type Check, selectorOf, takeStep } from './steps.ts';

/** A secure context, as a deployed page has, under a name that is reserved never to exist. */
const ORIGIN = 'https://workspace.invalid';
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

async function follow(context: BrowserContext, check: Check, { task, files, settleMs }: Visit, begin: () => void) {
  const errors: string[] = [];
  context.setDefaultTimeout(0);
  context.on('weberror', (event) => errors.push(`runtime error: ${messageOf(event.error())}`));
  await context.addInitScript(PRELUDE);
  await context.route('**/*', (route) => serve(files, route).catch(() => undefined));
  const page = await context.newPage();
  page.on('dialog', (dialog) => dialog.accept().catch(() => undefined));
  await checkSelectors(page, task, check);
  begin();
  await page.goto(`${ORIGIN}/`);
  for (const step of check.steps) {
    const fault = errors[0] ?? (await takeStep(page, step, settleMs));
    if (fault) return errors[0] ?? fault;
  }
  return errors[0];
}

/** Runs one check on a page of its own, with empty storage, and gives its fault if it has one. */
export async function runCheck(browser: Browser, check: Check, visit: Visit): Promise<string | undefined> {
  const { timeoutMs, signal } = visit;
  let context: BrowserContext | undefined;
  let timer: NodeJS.Timeout | undefined;
  let isLate = false;
  const close = () => context?.close().catch(() => undefined);
  try {
    signal?.addEventListener('abort', close);
    const viewport = { width: check.width ?? 1280, height: 720 };
    const fixed = { locale: 'en-US', timezoneId: 'UTC', serviceWorkers: 'block', acceptDownloads: false } as const;
    context = await browser.newContext({ viewport, ...fixed });
    signal?.throwIfAborted();
    return await follow(context, check, visit, () => {
      timer = setTimeout(() => {
        isLate = true;
        void close();
      }, timeoutMs);
    });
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
