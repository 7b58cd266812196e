/** Checks as data. Playwright reads the page from a script world of its own, which the page's code cannot patch. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { z } from 'zod';

const selector = z.string().trim().min(1);
const text = z.union([z.string(), z.number().transform(String)]);

const stepSchema = z.union(
  [
    z.strictObject({ click: selector }),
    z.strictObject({ fill: selector, with: text }),
    z.strictObject({ select: selector, option: text }),
    z.strictObject({ press: selector, key: z.string().min(1) }),
    z.strictObject({ reload: z.literal(true) }),
    z.strictObject({ expect: selector, text: z.union([text, z.array(text)]) }),
    z.strictObject({ expect: selector, value: text }),
    z.strictObject({ expect: selector, count: z.int().min(0) }),
    z.strictObject({ expect: selector, enabled: z.boolean() }),
    z.strictObject({ expect: selector, attribute: z.string().min(1), is: text.nullable() }),
  ],
  {
    error:
      'a step is { click }, { fill, with }, { select, option }, { press, key }, { reload: true }, ' +
      'or { expect } with text, value, count, enabled, or attribute and is',
  },
);
type Step = z.output<typeof stepSchema>;

export const checksSchema = z.array(
  z.strictObject({
    name: z.string().min(1),
    /** Of the window, in pixels. */
    width: z.int().positive().optional(),
    steps: z.array(stepSchema).refine((steps) => steps.some((step) => 'expect' in step), 'must expect something'),
  }),
);
export type PageCheck = z.input<typeof checksSchema>[number];
export type Check = z.output<typeof checksSchema>[number];

export const POLL_MS = 50;
const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** What a user cannot see does not count, so a page cannot hold every answer at once. */
const visible = (page: Page, selector: string) => page.locator(selector).locator('visible=true');

async function observe(page: Page, step: Step): Promise<[actual: unknown, expected: unknown]> {
  const target = visible(page, selectorOf(step) ?? '');
  const count = await target.count();
  if ('count' in step) return [count, step.count];
  if ('text' in step) {
    // `allInnerTexts` would run among the page's own scripts.
    const texts = await Promise.all(Array.from({ length: Math.min(count, 200) }, (_, i) => target.nth(i).innerText()));
    return [texts.map(squeezed), [step.text].flat().map(squeezed)];
  }
  if (count !== 1) return [`${count} visible elements`, 'one visible element'];
  if ('value' in step) return [await target.inputValue(), step.value];
  if ('attribute' in step) return [await target.getAttribute(step.attribute), step.is];
  const isWanted = 'enabled' in step ? step.enabled : true;
  return [{ enabled: await target.isEnabled() }, { enabled: isWanted }];
}

/** What the page shows and what a step needs of it, each as JSON text. */
export const compare = async (page: Page, step: Step): Promise<string[]> =>
  (await observe(page, step)).map((value) => JSON.stringify(value));

export function selectorOf(step: Step): string | undefined {
  if ('reload' in step) return undefined;
  if ('expect' in step) return step.expect;
  if ('click' in step) return step.click;
  if ('fill' in step) return step.fill;
  return 'select' in step ? step.select : step.press;
}

/** Takes a step once the page is ready for it, or says why it could not within `settleMs`. */
export async function takeStep(page: Page, step: Step, settleMs: number): Promise<string | undefined> {
  if ('reload' in step) return void (await page.reload());
  for (let waited = 0; ; waited += POLL_MS) {
    const [actual, expected] = await compare(page, step);
    if (actual === expected) break;
    if (waited >= settleMs) return `${selectorOf(step)}: expected ${expected}, but found ${actual}`;
    await sleep(POLL_MS);
  }
  if ('click' in step) await visible(page, step.click).click();
  else if ('fill' in step) await visible(page, step.fill).fill(step.with);
  else if ('select' in step) await visible(page, step.select).selectOption(step.option);
  else if ('press' in step) await visible(page, step.press).press(step.key);
  return undefined;
}
