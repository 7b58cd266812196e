/**
 * Watches a twin of the page that nobody touches.
 *
 * A step waits for the page to come right, so a page that runs through values on a timer would pass with no handler at all.
 * Its twin does the same, where the twin of an honest page only loads and then rests.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { type Check, compare, POLL_MS, selectorOf } from './steps.ts';

/** How often a twin that does change is looked at, once the check has passed. */
const MORE_POLLS = 20;

export interface IdleWatch {
  /** Stops watching, and returns the fault if the twin met an expectation that needs an action. */
  fault(): Promise<string | undefined>;
}

export const needsAction = ({ steps }: Check): boolean => steps.some((step) => !('expect' in step));

export function watchIdle(twin: Page, { steps }: Check): IdleWatch {
  const firstAction = steps.findIndex((step) => !('expect' in step));
  const expectations = steps.flatMap((step, index) =>
    'expect' in step ? [{ step, followsAction: index > firstAction, expected: '', seen: [] as string[] }] : [],
  );
  async function poll(): Promise<void> {
    for (const expectation of expectations) {
      // The element can vanish as it is read.
      const [actual, expected] = await compare(twin, expectation.step).catch(() => []);
      if (actual === undefined || expected === undefined) continue;
      expectation.expected = expected;
      if (actual !== expectation.seen.at(-1)) expectation.seen.push(actual);
    }
    await sleep(POLL_MS);
  }
  let isWatching = true;
  const watching = (async () => {
    while (isWatching && !twin.isClosed()) await poll();
  })();

  /** It came to the value, and then left it or had shown another that the check expects. */
  const faulty = () =>
    expectations.find(({ step, followsAction, expected, seen }) => {
      const index = seen.indexOf(expected, 1);
      const others = expectations.filter((other) => selectorOf(other.step) === selectorOf(step));
      const wasAnother = others.some((other) => other.expected !== expected && seen.includes(other.expected));
      return followsAction && index > 0 && (index < seen.length - 1 || wasAnother);
    });

  return {
    async fault() {
      isWatching = false;
      await watching;
      await poll();
      const changes = expectations.some(({ seen }) => seen.length > 1);
      for (let polls = 0; changes && polls < MORE_POLLS && !faulty(); polls++) await poll();
      const found = faulty();
      return found && `${selectorOf(found.step)}: it comes to ${found.expected} by itself, with no action`;
    },
  };
}
