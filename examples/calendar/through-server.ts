/**
 * Scores the agent as `evaluate.ts` does, through a server that speaks OpenAI's Chat Completions:
 *
 *     temperkit export runs/calendar --format gguf --out gguf
 *     llama-server -m gguf/model.gguf --jinja -np 4 -c 32768
 *     npx tsx examples/calendar/through-server.ts --url http://127.0.0.1:8080/v1 --data FOLDER [--model NAME] [--parallel 4]
 */
import { parseArgs } from 'node:util';
import { at, codeOf, createLimiter, InputError, messageOf, parseInput, type Task } from '@temperkit/core';
import { fromOpenAI } from '@temperkit/core/adapters';
import { runAgent } from '@temperkit/environments';
import OpenAI from 'openai';
import { z } from 'zod';
import environment from './environment.ts';
import { LIMITS } from './scoring.ts';
import { readWorkBench } from './workbench.ts';

async function main(): Promise<void> {
  const text = { type: 'string' } as const;
  const { values } = parseArgs({ options: { url: text, data: text, model: text, parallel: text } });
  if (!values.url || !values.data) throw new InputError('Give --url URL and --data FOLDER.');
  const baseURL = parseInput(z.url({ protocol: /^https?$/ }), values.url, '--url');
  const limit = createLimiter(parseInput(z.coerce.number().int().positive().default(4), values.parallel, '--parallel'));
  // With no key of its own, the client would send OPENAI_API_KEY to this server.
  const client = new OpenAI({ baseURL, apiKey: 'none', maxRetries: 0 });
  const model = fromOpenAI(client, { model: values.model ?? 'calendar', maxTokensField: 'max_tokens' });
  const harness = { config: { prompt: 'none' }, limits: LIMITS, sampling: { temperature: 0 } };

  const tasks = (await readWorkBench(values.data)).map(
    ({ messages, ...metadata }, id): Task => ({ id: String(id), messages, metadata }),
  );
  async function attempt(task: Task): Promise<'passed' | 'failed' | 'unread'> {
    try {
      const trajectory = await runAgent({ environment, task, model, ...harness });
      return at(await environment.grade(task, [trajectory]), 0) === 1 ? 'passed' : 'failed';
    } catch (error) {
      // llama.cpp answers so when it cannot parse a reply, such as a call to a tool that there is not. The task is lost.
      if (!(error instanceof OpenAI.InternalServerError)) throw error;
      console.error(error.message);
      return 'unread';
    }
  }
  const outcomes = await Promise.all(
    tasks.map(async (task) => {
      const outcome = await limit(() => attempt(task));
      console.error(`${task.id}\t${outcome}`);
      return outcome;
    }),
  );
  const [passed, serverErrors] = ['passed', 'unread'].map((kind) => outcomes.filter((each) => each === kind).length);
  console.log(JSON.stringify({ passed, total: tasks.length, serverErrors }));
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exit(InputError.is(error) || codeOf(error)?.startsWith('ERR_PARSE_ARGS') ? 2 : 1);
});
