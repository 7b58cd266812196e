/** What serving costs: 16 streaming clients against the same requests made of the engine itself, and then a crowd. */
import { join } from 'node:path';
import { loadChatFormat, writeTinyTokenizer } from '@temperkit/chat';
import type { Message } from '@temperkit/core';
import { createRuntime, writeRandomModel } from '@temperkit/engine';
import { startGateway } from '@temperkit/gateway';
import { type BenchContext, type Comparison, median, type Result } from './comparison.ts';
import { CONFIG } from './workloads.ts';

const [CLIENTS, NEW_TOKENS] = [16, 64];
const CROWD = { clients: 200, waves: 5, tokens: 2 };

/** No two prompts start alike, beyond the template. */
const questionOf = (number: number): Message[] => [{ role: 'user', content: `${number} is the number of this one.` }];

async function ask(url: string, seed: number, max_tokens: number): Promise<{ status: number; tokens: number }> {
  const body = { messages: questionOf(seed), seed, max_tokens, stream: true, stream_options: { include_usage: true } };
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(`${url}/v1/chat/completions`, { method: 'POST', headers, body: JSON.stringify(body) });
  return { status: response.status, tokens: Number(/"completion_tokens":(\d+)/.exec(await response.text())?.[1] ?? 0) };
}

async function run({ scratch, threads, repeats }: BenchContext): Promise<Result[]> {
  // Every token spells something, so each one is an event to send.
  const base = join(scratch, 'served');
  const { vocabularySize } = await writeTinyTokenizer(base, {
    words: Array.from({ length: 2000 }, (_, i) => ` w${i}`),
  });
  await writeRandomModel(base, { ...CONFIG, vocab_size: vocabularySize }, { seed: 0, dtype: 'bf16' });
  const format = await loadChatFormat(base);
  const runtime = createRuntime({ threads });
  const sampler = await runtime.open({ base });
  const gateway = await startGateway({ sampler, format, contextLength: 2048 });
  let asked = 1000;

  const rateOf = async (one: (seed: number) => Promise<number>): Promise<number> => {
    const start = performance.now();
    const counts = await Promise.all(Array.from({ length: CLIENTS }, () => one(asked++)));
    return (1000 * counts.reduce((sum, count) => sum + count)) / (performance.now() - start);
  };
  const direct = async (seed: number): Promise<number> => {
    const { tokens: prompt } = format.prompt(questionOf(seed));
    return (await sampler.sample({ prompt, seed, maxTokens: NEW_TOKENS, stop: format.stopTokens })).tokens.length;
  };
  const served = async (seed: number): Promise<number> => (await ask(gateway.url, seed, NEW_TOKENS)).tokens;

  try {
    const rounds: { engine: number; gateway: number }[] = [];
    for (let round = 0; round <= repeats; round++)
      rounds.push({ engine: await rateOf(direct), gateway: await rateOf(served) });
    const waves: object[] = [];
    for (let wave = 0; wave < CROWD.waves; wave++) {
      const answers = await Promise.all(
        Array.from({ length: CROWD.clients }, (_, i) => ask(gateway.url, i % 4, CROWD.tokens)),
      );
      const told = (status: number): number => answers.filter((answer) => answer.status === status).length;
      if (told(200) + told(429) < CROWD.clients) throw new Error('A client was neither served nor told 429.');
      waves.push({ served: told(200), told429: told(429), residentBytes: process.memoryUsage.rss() });
    }
    const rateFor = (side: 'engine' | 'gateway'): number => median(rounds.slice(1).map((round) => round[side]));
    const [ours, peer] = [rateFor('gateway'), rateFor('engine')];
    return [
      {
        name: 'gateway',
        ours,
        peer,
        peerName: 'the engine alone',
        unit: 'tokens/s',
        ratio: ours / peer,
        details: { rounds, waves },
      },
    ];
  } finally {
    await gateway.close();
    await runtime.close();
  }
}

export const gateway: Comparison = { name: 'gateway', run };
