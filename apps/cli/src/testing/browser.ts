import type { ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import type { Outcome, Workspace } from './workspace.ts';

const executablePath = [process.env.CHROME_PATH, '/usr/bin/chromium', '/usr/bin/chromium-browser'].find(
  (path) => path && existsSync(path),
);
export const hasNoBrowser = !executablePath && !process.env.TEMPERKIT_REQUIRE_TOOLS;
export const inBrowser = test.skipIf(hasNoBrowser);

/** Returns `visit`, which opens a page for the rest of a test. Any error, dialog or request to elsewhere fails the test. */
export function useBrowser(): (url: string, options?: BrowserContextOptions) => Promise<Page> {
  let launching: Promise<Browser> | undefined;
  afterAll(async () => (await launching)?.close());
  return async (url, options) => {
    launching ??= chromium.launch({ executablePath });
    const page = await (await launching).newPage(options);
    const [own = ''] = url.split('#');
    const troubles: string[] = [];
    page.on('pageerror', (error) => troubles.push(error.message));
    page.on('console', (message) => /Content Security/.test(message.text()) && troubles.push(message.text()));
    page.on('dialog', (dialog) => troubles.push(dialog.message()));
    page.on('request', (request) => request.url().startsWith(own) || troubles.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(troubles).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

/** Starts a command for the rest of a test, and resolves at the first line of its progress that matches. */
export function startUntil({ cli }: Workspace, args: string, pattern: RegExp) {
  return new Promise<{ match: string; child: ChildProcess; ended: Promise<Outcome> }>((resolve, reject) => {
    let started: ChildProcess | undefined;
    onTestFinished(() => void started?.kill('SIGKILL'));
    const ended = cli(args, {
      onLine(line, child) {
        started = child;
        const [match] = pattern.exec(line) ?? [];
        if (match) resolve({ match, child, ended });
      },
    });
    void ended.then(({ stderr }) => reject(new Error(`temperkit ${args} has ended:\n${stderr}`)));
  });
}

export const serveReport = (workspace: Workspace, runs: string) =>
  startUntil(workspace, `report ${runs} --port 0`, /http:\S+\d/);
