/** A task that takes tools, and a table model whose words come from a script. */

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { loadChatFormat } from '@temperkit/chat';
import { type AssistantMessage, type Json, type Message, type Runtime, type Span, uniformAt } from '@temperkit/core';
import { defineEnvironment } from '@temperkit/environments';
import type { HarnessConfig } from '@temperkit/harness';
import { z } from 'zod';
import { createTableRuntime, type Hooks } from './table-runtime.ts';
import { createWorld, linesOf, type World, writeLines, writeModel } from './world.ts';

/** The file that a recipe names. It imports nothing, which would be compiled from source at each load. */
const VAULT = `export default globalThis.vault;
export const generate = ({ count, seed }) =>
  Array.from({ length: count }, (_, i) => ({
    id: 'v' + i,
    messages: [{ role: 'user', content: 'Open vault ' + ((seed + i) % 997) }],
    answer: String((seed + i) % 10),
  }));
`;

export interface VaultWatch {
  /** How many worlds are. */
  open: number;
  onPeek?(): unknown;
}

/** Sets up the environment of `vault.ts`: `peek` tells a code, and the reward is for having entered it. */
export function watchVault(): VaultWatch {
  const watch: VaultWatch = { open: 0 };
  const plain = defineEnvironment({
    setup: (task) => ({ code: task.answer, entered: '' }),
    tools: (tool) => [
      tool({
        name: 'peek',
        description: 'Tells the code.',
        parameters: z.object({}),
        async run(_, { state }) {
          await watch.onPeek?.();
          return `§${state.code}<|im_end|>`;
        },
      }),
      tool({
        name: 'enter',
        description: 'Enters a code.',
        parameters: z.object({ code: z.string() }),
        run: ({ code }, { state }) => `§${Object.assign(state, { entered: code }).entered}`,
      }),
    ],
    reward: ({ state }) => Number(state.entered === state.code),
  });
  const open: typeof plain.open = async (...given) => {
    const world = await plain.open(...given);
    watch.open++;
    return { ...world, close: async () => void watch.open-- };
  };
  Object.assign(globalThis, { vault: { ...plain, open } });
  return watch;
}

export async function createAgentWorld(parent: string): Promise<World> {
  const world = await createWorld(parent);
  const words = ['<think>', '</think>', '<tool_call>', '</tool_call>', '<tool_response>', '</tool_response>', '§'];
  await writeModel(world.path('model'), { words, contextLength: 16_384 });
  await writeFile(world.path('vault.ts'), VAULT);
  await writeLines(world.path('sft.jsonl'), [{ prompt: 'Hello', completion: 'Hi' }]);
  return world;
}

/** Overrides that make the short recipe one of RL alone, on a domain with these keys. */
export const agentRecipe = (domain: object): string[] => [
  `domains={zoo: ${JSON.stringify(domain)}}`,
  'sft=',
  'mopd=',
  'rl={steps: 2, learningRate: 0.05}',
  'rollouts={groups: 3, groupSize: 2, maxTokens: 200}',
];

export function calling(name: string, args: Json): AssistantMessage {
  const text = typeof args === 'string' ? args : JSON.stringify(args);
  return {
    role: 'assistant',
    content: '',
    tool_calls: [{ id: '1', type: 'function', function: { name, arguments: text } }],
  };
}

/** Gives a turn from the text of its prompt, the tools' results in it, and a number in [0, 1) that its seed decides. */
export type Policy = (turn: { prompt: string; results: string[]; luck: number }) => AssistantMessage | string;

/** Peeks, enters the code or by bad luck another, and says that it is done. */
export const vaultPolicy: Policy = ({ results, luck }) => {
  if (results.length === 0) return calling('peek', {});
  const code = /§(\d)<\|im_end\|>/.exec(results.at(-1) ?? '')?.[1];
  return code ? calling('enter', { code: luck < 0.6 ? code : 'wrong' }) : 'Done.';
};

/** The script chooses the tokens. Their log-probabilities are the table's own, and it learns as usual. */
export function scriptedRuntime(policy: Policy, hooks?: Hooks): Runtime {
  const runtime = createTableRuntime(hooks);
  return {
    ...runtime,
    async open(options) {
      const [model, format] = await Promise.all([runtime.open(options), loadChatFormat(options.base)]);
      const question: Message[] = [{ role: 'user', content: '?' }];
      const sample: typeof model.sample = async ({ prompt: ids, seed, maxTokens, temperature, signal }) => {
        await new Promise(setImmediate);
        if (signal?.aborted) return { tokens: [], logprobs: [], versions: [], stopReason: 'aborted' };
        const prompt = format.tokenizer.decode(Array.from(ids));
        const results = [...prompt.matchAll(/<tool_response>\n(.*?)\n<\/tool_response>/gs)].map(
          ([, text = '']) => text,
        );
        const turn = policy({ prompt, results, luck: uniformAt(seed, 0) });
        const whole = format.reply(question, typeof turn === 'string' ? { role: 'assistant', content: turn } : turn);
        const tokens = whole.slice(0, maxTokens);
        const positions = tokens.map((_, i) => ids.length + i);
        const scores = await model.score({
          tokens: [...Array.from(ids), ...tokens],
          positions,
          temperature: temperature || 1,
        });
        const stopReason = tokens.length < whole.length ? 'length' : 'stop';
        return { tokens, logprobs: [...scores], versions: tokens.map(() => model.version), stopReason };
      };
      return Object.assign(model, { sample });
    },
  };
}

export interface LoggedGroup {
  index: number;
  task: string;
  harness?: HarnessConfig;
  outages?: string[];
  attempts: {
    reward: number | null;
    used: number;
    trajectory: { spans: Span[]; messages: Message[]; stopReason: string };
  }[];
}

export const groupsOf = (out: string, stage = 'rl-zoo'): Promise<LoggedGroup[]> =>
  linesOf<LoggedGroup>(join(out, 'trajectories', `${stage}.jsonl`));
