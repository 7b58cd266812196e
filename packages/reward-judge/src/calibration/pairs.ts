import { InputError, type Message } from '@temperkit/core';
import type { Verdict } from '../tournament.ts';

/** Two responses, and which of them people prefer. */
export interface LabeledPair {
  prompt: string | readonly Message[];
  a: string;
  b: string;
  label: Verdict;
  /** What the label was given for. It replaces the criterion of the whole calibration. */
  criterion?: string;
}

/** 0 is left out: it means the first response in some files, and a tie in others. */
const LABELS = new Map<string, Verdict>([
  ['1', 'a'],
  ['a', 'a'],
  ['2', 'b'],
  ['b', 'b'],
  ['tie', 'tie'],
]);

const fold = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

/** A response is text, or a conversation whose last message is the response. */
function textOf(name: string, value: unknown): string {
  const last: unknown = Array.isArray(value) ? value.at(-1) : value;
  const text = typeof last === 'object' && last !== null && 'content' in last ? last.content : value;
  if (typeof text === 'string' || typeof text === 'number') return String(text);
  throw new InputError(`"${name}" is missing, or is not text.`);
}

/**
 * Reads a row of LLMBar, `{ input, output_1, output_2, label }` with a label of 1 or 2, or one of
 * `{ prompt, chosen, rejected }`. Names match whatever their case and spacing.
 */
export function toLabeledPair(row: Readonly<Record<string, unknown>>, prompt?: LabeledPair['prompt']): LabeledPair {
  const fields = new Map(Object.entries(row).map(([name, value]) => [fold(name), value]));
  const text = (name: string): string => textOf(name, fields.get(fold(name)));
  const asked = (): LabeledPair['prompt'] => prompt ?? text(fields.has('prompt') ? 'prompt' : 'input');
  if (fields.has('chosen')) return { prompt: asked(), a: text('chosen'), b: text('rejected'), label: 'a' };
  if (!fields.has('output1')) {
    const found = Object.keys(row).join(', ') || 'none';
    throw new InputError(
      `a pair needs "output_1", "output_2" and "label", or "chosen" and "rejected" (found: ${found}).`,
    );
  }
  const written = fields.get('label');
  const spelt = String(written).normalize('NFKC').trim().toLowerCase();
  const label = LABELS.get(spelt) ?? LABELS.get(String(Number(spelt.replace(/,0$/, ''))));
  if (label) return { prompt: asked(), a: text('output_1'), b: text('output_2'), label };
  throw new InputError(
    `the label is ${JSON.stringify(written) ?? 'missing'}. Write 1 or 2 for the better output, or tie.`,
  );
}
