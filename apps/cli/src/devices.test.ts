import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createWorkspace, type Workspace } from './testing/workspace.ts';

const SCORE = 'score --model base --tokens 1,2,3 --json';
const NO_GPU = { CUDA_VISIBLE_DEVICES: '' };

let workspace: Workspace;
beforeAll(async () => {
  workspace = await createWorkspace();
});
afterAll(() => workspace.remove());

test('without a GPU, cuda is refused with the reason, and auto takes the CPU', async () => {
  const refused = await workspace.cli(`${SCORE} --device cuda`, { env: NO_GPU });
  expect(refused.code).toBe(2);
  expect(refused.stderr).toMatch(/^error: The device "cuda" cannot be used: .*(not built|driver).*Choose "cpu"/);
  const auto = await workspace.cli(`${SCORE} --device auto`, { env: NO_GPU });
  expect(JSON.parse(auto.stdout)).toEqual(await workspace.json(SCORE));
});

test('without the addon, a model computes on WebAssembly with a warning, unless native was asked for', async () => {
  const env = { TEMPERKIT_ADDON: workspace.path('absent.node') };
  const { stdout, stderr } = await workspace.cli(SCORE, { env });
  expect(stderr).toMatch(/Computing on WebAssembly.*not built/);
  expect(JSON.parse(stdout).logprobs[1]).toBeCloseTo((await workspace.json(SCORE)).logprobs[1], 4);
  expect((await workspace.cli(`${SCORE} --backend native`, { env })).code).toBe(1);
});

describe.runIf(process.env.TEMPERKIT_TEST_ON === 'cuda')('on cuda', () => {
  test('doctor names the GPU, and compares it with the reference', async () => {
    const { checks } = await workspace.json('doctor');
    expect(checks.find(({ name }) => name === 'gpu')).toMatchObject({
      ok: true,
      detail: expect.stringMatching(/sm_\d+.*agree/),
    });
  });

  // Only the emulation's memory can be set.
  test.runIf(process.env.TEMPERKIT_CUDA_ADDON?.includes('emulated'))(
    'a run that loses its GPU, or runs out of its memory, resumes',
    async () => {
      const run = 'run recipe.json --out run --set rollouts.groupSize=200 --set rl.steps=1 --set mopd.groupSize=1';
      const full = await workspace.cli(`${run} --device cuda`, { env: { TEMPERKIT_EMULATED_MB: '5' } });
      expect(full.code, full.stderr).toBe(1);
      expect(full.stderr).toMatch(
        /sft 6\/6[\s\S]*\nerror: .*out of GPU memory: asked for \d+ MB with \d+ MB in use\. Everything accumulated since the last step was dropped: send those rows again too\.\n.*last checkpoint/,
      );
      expect((await workspace.cli(`${run} --device cuda`, { env: NO_GPU })).stderr).toContain('sees no GPU');
      const resumed = await workspace.cli(`${run} --device cpu`);
      expect(resumed.code).toBe(0);
      expect(resumed.stderr).not.toMatch(/\] sft \d/);
    },
  );
});
