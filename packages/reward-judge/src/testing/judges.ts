import type { ChatRequest } from '@temperkit/core';
import type { Clock } from '../guard/guard.ts';

type Prompt = Pick<ChatRequest, 'messages'>;

/** The quoted fields of a judge's prompt, by label. */
export function fieldsIn({ messages }: Prompt): Record<string, string> {
  const [data = ''] = (messages[1]?.content ?? '').split('\n\n');
  const lines = data.split('\n').map((line) => /^([^:]+): (.*)$/.exec(line) ?? []);
  return Object.fromEntries(lines.map(([, label, value = '']) => [label, JSON.parse(value)]));
}

export const RUBRIC = [
  { text: 'It is right.', weight: 3 },
  { text: 'It is clear.', weight: 1 },
];

/** Replies as a model that follows the JSON protocol, and returns `score(text, position)` on every criterion. */
export function scoring(score: (text: string, position: number) => number): (request: Prompt) => string {
  return (request) => {
    const { Rubric, 'Response A': a = '', 'Response B': b } = fieldsIn(request);
    if (!Rubric) return JSON.stringify({ criteria: RUBRIC });
    const row = { A: score(a, 0), B: b === undefined ? undefined : score(b, 1) };
    return JSON.stringify({ scores: RUBRIC.map((_, index) => ({ criterion: index + 1, ...row })) });
  };
}

/** A clock whose sleeps take no time, and are listed in `waits`. */
export function instantClock(start = 0): Clock & { waits: number[] } {
  const waits: number[] = [];
  let now = start;
  return {
    waits,
    now: () => now,
    random: () => 0,
    async sleep(ms) {
      waits.push(ms);
      now += ms;
    },
  };
}
