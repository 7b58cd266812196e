import { loadChatFormat } from '@temperkit/chat';
import type { Runtime } from '@temperkit/core';
import { createTableRuntime, type Hooks } from './table-runtime.ts';
import type { World } from './world.ts';

export type Script = (call: {
  count: number;
  version: number;
  training: boolean;
  temperature: number | undefined;
}) => [thinking: number, answer: string];

/** A table runtime whose models say what the script says, after that many tokens of thinking, tags included. */
export async function scriptedReplies(world: World, script: Script, hooks?: Hooks): Promise<Runtime> {
  const format = await loadChatFormat(world.path('model'));
  const runtime = createTableRuntime(hooks);
  let count = 0;
  return {
    ...runtime,
    async open(options) {
      const model = await runtime.open(options);
      model.sample = async ({ prompt, maxTokens, temperature }) => {
        const [thinking, content] = script({
          temperature,
          count: count++,
          version: model.version,
          training: Boolean(options.train),
        });
        const thought = thinking > 0 && { reasoning_content: ' hm'.repeat(thinking - 2) };
        const whole = format.reply([{ role: 'user', content: '?' }], { role: 'assistant', content, ...thought });
        const tokens = whole.slice(0, maxTokens);
        const positions = tokens.map((_, i) => prompt.length + i);
        const logprobs = [...(await model.score({ tokens: [...Array.from(prompt), ...tokens], positions }))];
        const stopReason = tokens.length < whole.length ? 'length' : 'stop';
        return { tokens, logprobs, versions: tokens.map(() => model.version), stopReason };
      };
      return model;
    },
  };
}
