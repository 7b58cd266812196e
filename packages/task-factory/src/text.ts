import { createHash } from 'node:crypto';
import { termsOf } from '@temperkit/environments';

/** Whether `text` holds `phrase` as whole words, whatever their case, accents and punctuation. */
export function mentions(text: string, phrase: string): boolean {
  const wanted = termsOf(phrase).join(' ');
  return wanted !== '' && ` ${termsOf(text).join(' ')} `.includes(` ${wanted} `);
}

export const digest = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
