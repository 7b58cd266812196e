import { accessSync, constants } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { InputError, messageOf, OutageError } from '@temperkit/core';
import { ifNotInstalled } from '@temperkit/core/node';
import type { Browser } from 'playwright-core';
import { z } from 'zod';

export const browserSchema = z.strictObject({
  /** By default `CHROME_PATH`, or else Chromium or Chrome on the `PATH`. */
  executablePath: z.string().min(1).optional(),
  /** Chromium's own sandbox. It is on except for root, for whom it cannot start. */
  chromiumSandbox: z.boolean().optional(),
});
type BrowserSettings = z.output<typeof browserSchema>;

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_PATHS = ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
const INSTALL = 'Install it with "sudo apt-get install chromium", or set CHROME_PATH to Chromium or Chrome.';

/** Requests are answered before they reach the network. These stop what is not a request, such as a preconnect. */
const NO_NETWORK = [
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--no-proxy-server',
  '--disable-quic',
];

const HEAP_LIMIT = '--js-flags=--max-old-space-size=512';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function findBrowser({ executablePath = process.env.CHROME_PATH }: BrowserSettings): string {
  try {
    createRequire(import.meta.url).resolve('playwright-core');
  } catch (error) {
    ifNotInstalled('Checking web pages', ['playwright-core@1'])(error);
  }
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const usual = [...NAMES.flatMap((name) => folders.map((folder) => join(folder, name))), ...MAC_PATHS];
  const found = (executablePath ? [executablePath] : usual).find(isProgram);
  if (found) return found;
  throw new InputError(
    `Checking web pages needs Chromium, and there is none ${executablePath ? `at ${executablePath}` : 'on the PATH'}. ${INSTALL}`,
  );
}

/** Why pages cannot be checked here, with the install command, or `undefined` if they can. */
export function browserProblem(settings: BrowserSettings = {}): string | undefined {
  try {
    findBrowser(settings);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export interface SharedBrowser {
  /** The browser starts when `work` first asks for it, and closes when the last work ends. */
  use<Result>(work: (browser: () => Promise<Browser>) => Promise<Result>): Promise<Result>;
}

export function shareBrowser(settings: BrowserSettings): SharedBrowser {
  const executablePath = findBrowser(settings);
  const { chromiumSandbox = process.getuid?.() !== 0 } = settings;
  let started: Promise<Browser> | undefined;
  let users = 0;

  async function launch(): Promise<Browser> {
    try {
      const { chromium } = await import('playwright-core');
      // The process's signals are its owner's. The browser ends by itself when our pipe to it closes.
      const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
      const browser = await chromium.launch({
        executablePath,
        chromiumSandbox,
        args: [...NO_NETWORK, HEAP_LIMIT],
        ...signals,
      });
      browser.on('disconnected', () => {
        if (started === launching) started = undefined;
      });
      const launching = started;
      return browser;
    } catch (cause) {
      started = undefined;
      throw new OutageError(`${executablePath} did not start: ${messageOf(cause).slice(0, 600)}`, { cause });
    }
  }

  return {
    async use(work) {
      users++;
      try {
        return await work(() => (started ??= launch()));
      } finally {
        if (--users === 0) {
          const last = started;
          started = undefined;
          await last?.then((browser) => browser.close()).catch(() => undefined);
        }
      }
    },
  };
}
