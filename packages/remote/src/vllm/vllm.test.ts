/** Against the shapes in vLLM 0.35's source. No real server has been run. */
import { expect, test } from 'vitest';
import { withServedModels } from '../served.ts';
import { baseFolder, mockServer } from '../testing/mock.ts';
import { createVllmRuntime } from './runtime.ts';

const chunk = (tokens, reason = null) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, text: '', token_ids: tokens, logprobs: { token_logprobs: tokens.map((id) => -id / 2) }, finish_reason: reason }] })}\n\n`;

async function start(completions, tokens = [1, 2]) {
  const bodies = [];
  const url = await mockServer({
    models: () => ({ data: [{ id: 'big', max_model_len: 8 }] }),
    tokenize: () => ({ count: 2, max_model_len: 8, tokens, token_strs: ['The', 'Ġ3'] }),
    completions: (body, response) => completions(body, response, bodies.push(body)),
  });
  const [runtime, base] = [createVllmRuntime({ url: `${url}/v1`, model: 'big' }), baseFolder()];
  return { runtime, base, bodies, open: () => runtime.open({ base }) };
}

test("it samples by ids within the server's context, with none of the model's own defaults", async () => {
  const { open, bodies } = await start(
    (_, response) => void response.end(`${chunk([4, 5])}${chunk([9], 'stop')}data: [DONE]\n\n`),
  );
  expect(await (await open()).sample({ prompt: [1, 2], maxTokens: 99, seed: 1, stop: [9] })).toEqual({
    tokens: [4, 5, 9],
    logprobs: [-2, -2.5, -4.5],
    versions: [0, 0, 0],
    stopReason: 'stop',
  });
  expect(bodies).toMatchObject([{ prompt: [1, 2], max_tokens: 6, stop_token_ids: [9], top_k: -1, ignore_eos: true }]);
});

test('an aborted request keeps its tokens, and hangs up', async () => {
  const controller = new AbortController();
  let hungUp: Promise<unknown> | undefined;
  const { open } = await start((_, response) => {
    hungUp = new Promise((resolve) => response.on('close', resolve));
    response.write(chunk([4, 5]));
  });
  const request = { prompt: [1], maxTokens: 6, seed: 1, signal: controller.signal, onToken: () => controller.abort() };
  expect(await (await open()).sample(request)).toMatchObject({ tokens: [4, 5], stopReason: 'aborted' });
  await hungUp;
});

test('a stream that breaks goes on from its tokens, under another seed', async () => {
  const { open, bodies } = await start((_, response, call) => {
    if (call === 1) response.write(chunk([4]), () => response.destroy());
    else if (call === 2) response.writeHead(503).end();
    else response.end(chunk([5, 6], 'length'));
  });
  expect(await (await open()).sample({ prompt: [1], maxTokens: 3, seed: 1 })).toMatchObject({
    tokens: [4, 5, 6],
    stopReason: 'length',
  });
  expect(bodies[2]).toMatchObject({ prompt: [1, 4], max_tokens: 2 });
  expect(bodies[2].seed).not.toBe(bodies[0].seed);
});

test('an error in the stream is reported', async () => {
  const { open } = await start(
    (_, response) => void response.end('data: {"error": {"message": "engine dead", "code": 500}}\n\n'),
  );
  await expect((await open()).sample({ prompt: [1], maxTokens: 3, seed: 1 })).rejects.toThrow('engine dead');
});

test("as a teacher beside another runtime, it scores the prompt's own tokens", async () => {
  const { runtime, base } = await start(({ prompt }) => ({
    choices: [
      {
        prompt_logprobs: prompt.map((id, i) =>
          i ? { 0: { logprob: -0.1, rank: 1 }, [id]: { logprob: -id, rank: 2 } } : null,
        ),
      },
    ],
  }));
  const both = withServedModels({ name: 'own', open: async () => 'own model' }, { [base]: runtime });
  expect(await both.open({ base: 'student' })).toBe('own model');
  expect(await (await both.open({ base })).score({ tokens: [1, 5, 6, 7], positions: [1, 3] })).toEqual(
    Float32Array.of(-5, -7),
  );
  await expect(both.open({ base, train: 'full' })).rejects.toThrow('cannot train');
});

test('a server with another tokenizer is refused', async () => {
  const { runtime, base } = await start(() => ({}), [1, 3]);
  await expect(runtime.describe(base)).rejects.toThrow(/another tokenizer.*"Ġ3" is id 3/);
});
