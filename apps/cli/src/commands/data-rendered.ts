/** `data inspect --model`: rows as SFT would train them. */

import type { ChatFormat, TrainingSpan } from '@temperkit/chat';
import { InputError, sum } from '@temperkit/core';
import { type Conversation, type ReadOptions, readConversations, type Skipped } from '@temperkit/data';
import { spansOf } from '@temperkit/pipeline/internal';
import { formatCount } from '../terminal/text.ts';

/** Tokens that are all trained, or all only read. */
interface Stretch {
  text: string;
  tokens: number;
  trained: boolean;
}

interface RenderedRow extends Conversation {
  spans: Stretch[][];
  tokens: number;
  trainedTokens: number;
}

function stretchesOf({ tokenizer }: ChatFormat, { tokens, mask }: TrainingSpan): Stretch[] {
  const starts = [...mask.keys()].filter((index) => index === 0 || mask[index] !== mask[index - 1]);
  return starts.map((start, i) => {
    const own = tokens.slice(start, starts[i + 1]);
    return { text: tokenizer.decode(own), tokens: own.length, trained: mask[start] === 1 };
  });
}

export async function renderRows(file: string, format: ChatFormat, options: ReadOptions) {
  const { conversations, skipped, unused } = await readConversations(file, options);
  const rows: RenderedRow[] = [];
  const refused: Skipped[] = [];
  for (const row of conversations) {
    try {
      const spans = spansOf(format, row).map((span) => stretchesOf(format, span));
      const count = (stretches: Stretch[]): number => sum(stretches.map(({ tokens }) => tokens));
      const all = spans.flat();
      rows.push({ ...row, spans, tokens: count(all), trainedTokens: count(all.filter(({ trained }) => trained)) });
    } catch (error) {
      if (!InputError.is(error)) throw error;
      refused.push({ line: row.line, reason: error.message });
    }
    // Lets Ctrl-C be heard.
    await new Promise(setImmediate);
    options.signal?.throwIfAborted();
  }
  return { rows, skipped: [...skipped, ...refused].sort((a, b) => a.line - b.line), unused };
}

export function renderedLines(rows: readonly RenderedRow[], show: number): string[] {
  const counts = (tokens: number, trained: number) => `${formatCount(tokens)} tokens, ${formatCount(trained)} trained`;
  const shown = rows
    .slice(0, show)
    .flatMap(({ line, spans, tokens, trainedTokens }) => [
      `line ${line}: ${counts(tokens, trainedTokens)}`,
      ...spans.flatMap((span) => [span.map(({ text, trained }) => (trained ? `⟦${text}⟧` : text)).join(''), '']),
    ]);
  const longest = rows.reduce((most, { tokens }) => Math.max(most, tokens), 0);
  const [tokens, trained] = [sum(rows.map((row) => row.tokens)), sum(rows.map((row) => row.trainedTokens))];
  return [
    ...shown,
    '⟦This⟧ is trained, and the rest is only read.',
    `Rows: ${formatCount(rows.length)}, of ${counts(tokens, trained)}. The longest has ${formatCount(longest)}.`,
  ];
}
