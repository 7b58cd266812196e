import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scriptedSampler } from '@temperkit/core/testing';
import { createRuntime } from '@temperkit/engine';
import { withWorkspace } from '@temperkit/environments';
import { loadRecipe, readMetrics, runRecipe } from '@temperkit/pipeline';
import { createSandbox } from '@temperkit/sandbox';
import { expect, onTestFinished, test } from 'vitest';
import { tinyFormat } from '../../packages/gateway/src/testing/serve.ts';
import { runExternal } from '../../packages/rollouts/src/attempts/external.ts';

const RECIPE = fileURLToPath(new URL('../../examples/codex/recipe.yaml', import.meta.url));
const sampledIn = ({ tokens, mask }) => tokens.filter((_, i) => mask[i]);

test.each(['chatml', 'xtml'])(
  'Codex finishes a task under %s, and its recorded tokens are those sampled',
  async (template) => {
    const [format, { domains }] = [await tinyFormat(template), await loadRecipe(RECIPE)];
    const shell = (cmd) => ({
      tool_calls: [
        { id: 'call', type: 'function', function: { name: 'exec_command', arguments: JSON.stringify({ cmd }) } },
      ],
    });
    const turns = [
      { reasoning_content: 'Look about first.', ...shell('echo $((6 * 7)); cut -d: -f1 -s /proc/net/dev') },
      shell('echo 42 > answer.txt'),
      { content: 'Done: abab.' },
    ];
    const tools = [{ type: 'function', function: { name: 'exec_command' } }];
    // `ab` is one token, and is sampled as two, so text that was tokenised again would show.
    const [[ab], a, b] = ['ab', 'a', 'b'].map((text) => format.tokenizer.encode(text));
    const scripts = turns
      .map((turn) =>
        format.reply([{ role: 'user', content: '?' }], { role: 'assistant', content: '', ...turn }, { tools }),
      )
      .map((tokens) => tokens.flatMap((token) => (token === ab ? [...a, ...b] : token)));
    const prompts = [];
    const sampler = scriptedSampler((prompt) => scripts[prompts.push(Array.from(prompt)) - 1]);

    const environment = withWorkspace({ grade: async () => [] }, domains.bugs.sandbox);
    const agent = {
      environment,
      external: { agents: domains.bugs.harness.external, contextLength: 200_000 },
      equipment: { limits: {} },
    };
    const task = { id: 'answer', messages: [{ role: 'user', content: 'Write 6 × 7 to answer.txt.' }] };
    const sampling = { temperature: 1, topP: 1, maxTokens: 1000 };
    const attempt = await runExternal(
      agent,
      'codex',
      { sampler, format, sampling, task, effort: null, seed: 0 },
      undefined,
    );

    expect(attempt.outage).toBeUndefined();
    expect(attempt.stopReason).toBe('stop');
    expect(attempt.spans.map(sampledIn)).toEqual([scripts.flat()]);
    for (const prompt of prompts) expect(attempt.spans[0].tokens.slice(0, prompt.length)).toEqual(prompt);
    expect(attempt.messages.find(({ role }) => role === 'tool').content).toMatch(/\n42\s+lo\s*$/);
    const after = await createSandbox({ kind: 'bubblewrap', snapshot: attempt.world.workspace });
    onTestFinished(() => after.close());
    expect((await after.exec('cat answer.txt')).stdout).toBe('42\n');
  },
);

test("with SmolLM2 behind it, Codex's spans go through a training step", async () => {
  const scratch = mkdtempSync(join(tmpdir(), 'temperkit-codex-'));
  const runtime = createRuntime();
  onTestFinished(() => runtime.close().then(() => rmSync(scratch, { recursive: true })));
  // So small a model fixes no bug, and a step needs rewards that differ.
  const grade =
    'export default { grade: async (_, all) => all.map(({ spans }) => (spans[0].tokens.at(-2) % 100) / 100) };';
  writeFileSync(join(scratch, 'environment.mjs'), grade);
  writeFileSync(join(scratch, 'tasks.jsonl'), '{"prompt": "List the files."}\n');
  const example = await loadRecipe(RECIPE, {
    set: [
      'rl.steps=1',
      'rollouts={groups: 1, groupSize: 2, maxTokens: 16}',
      'domains.bugs.harness.external.codex.share=1',
      'export=false',
    ],
  });
  const { generate: _, ...domain } = example.domains.bugs;
  const bugs = { ...domain, environment: join(scratch, 'environment.mjs'), train: join(scratch, 'tasks.jsonl') };
  const out = join(scratch, 'run');
  const summary = await runRecipe({ recipe: { ...example, domains: { bugs } }, runtime, out });

  const group = JSON.parse(readFileSync(join(out, 'trajectories/rl-bugs.jsonl'), 'utf8'));
  const spans = group.attempts.flatMap(({ trajectory }) => trajectory.spans);
  const [{ values: step }] = await readMetrics(out);
  console.log({
    spans: spans.map(({ tokens }) => tokens.length),
    trainedTokens: step.trainedTokens,
    gradNorm: step.gradNorm,
  });
  expect(group.harness).toEqual({ external: 'codex' });
  expect(step.trainedTokens).toBe(spans.flatMap(sampledIn).length);
  expect(step.gradNorm).toBeGreaterThan(0);
  expect(summary.maxLogprobGap).toBe(0);
});
