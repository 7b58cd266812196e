import type { Message } from '@temperkit/core';
import type { LabeledPair } from './calibration/pairs.ts';
import { readGroup } from './group.ts';
import { choicePrompt } from './protocol/choice.ts';

/** The conversations that teach `choiceJudge` a pair: one for each order, so that no position is favoured. A tie has none. */
export function choiceConversations({ prompt, a, b, label, criterion }: LabeledPair): Message[][] {
  if (label === 'tie') return [];
  const { brief, entries } = readGroup({ prompt, criterion, candidates: label === 'a' ? [a, b] : [b, a] });
  return [
    [...choicePrompt(brief, entries), { role: 'assistant', content: 'A' }],
    [...choicePrompt(brief, entries.toReversed()), { role: 'assistant', content: 'B' }],
  ];
}
