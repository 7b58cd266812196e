import type { ChatModel } from '@temperkit/core';

/** The value that a judge's prompt quotes under a label. */
function quoted(prompt: string, label: string): unknown {
  const line = prompt.split('\n').find((each) => each.startsWith(`${label}: `));
  return line && JSON.parse(line.slice(label.length + 2));
}

function answer(prompt: string): unknown {
  if (!quoted(prompt, 'Rubric')) return { criteria: [{ text: 'It is thorough.', weight: 1 }] };
  const score = (side: string): number => 10 - 10 / (1 + String(quoted(prompt, `Response ${side}`) ?? '').length);
  return { scores: [{ criterion: 1, A: score('A'), B: score('B') }] };
}

/** Follows the rubric protocol to the letter, and always prefers the longer reply. */
export default {
  complete: async ({ messages }) => ({
    message: { role: 'assistant', content: JSON.stringify(answer(messages[1]?.content ?? '')) },
    finishReason: 'stop',
    usage: { inputTokens: 0, outputTokens: 0 },
  }),
} satisfies ChatModel;
