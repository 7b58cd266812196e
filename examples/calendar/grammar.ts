import { at, pick, type Random } from '@temperkit/core';

export type Split = 'train' | 'validation' | 'test';

/** Chooses one side of each `{a|b}`, innermost first, and then fills each `$slot`. */
export function expand(template: string, random: Random, slots: Record<string, string> = {}): string {
  const chosen = template.replace(/\{([^{}]*)\}/g, (_, sides: string) => pick(sides.split('|'), random));
  if (chosen !== template) return expand(chosen, random, slots);
  return chosen
    .replace(/ +/g, ' ')
    .replace(/ ([.,?!])/g, '$1')
    .trim()
    .replace(/\$(\w+)/g, (slot, name: string) => slots[name] ?? slot);
}

/**
 * One of a list's wordings. A list has one on each line, and lines of `--` part those of training from those of
 * validation, and those from the test's. A list that has no part for a split uses its last.
 */
export function wordingOf(list: string, split: Split, random: Random): string {
  const parts = list.trim().split('\n--\n');
  const part = Math.min(['train', 'validation', 'test'].indexOf(split), parts.length - 1);
  return pick(at(parts, part).split('\n'), random);
}
