import { mkdtemp, rm, statfs } from 'node:fs/promises';
import { cpus, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { at, messageOf, TemperkitError } from '@temperkit/core';
import type { RuntimeOptions } from '@temperkit/engine';
import type { Command } from 'commander';
import { withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { llamaConfig } from '../recipes/tiny-model.ts';
import { formatBytes, table } from '../terminal/text.ts';

const PROBE = { tokens: [1, 5, 2, 7, 3, 3, 9, 4] };
/**
 * What the reference operations give for the probe. They share no arithmetic with the kernels, but need tfjs, which an
 * install lacks. A test holds these values to them.
 */
export const REFERENCE = [-4.275544, -3.986002, -2.870273, -2.839731, -2.594906, -2.728731, -2.939914];
/** A GPU multiplies in bf16. */
const TOLERANCE = { cpu: 1e-4, cuda: 2e-2 };

async function describeAddon(): Promise<string> {
  const { describeCpu, measureLimits } = await import('@temperkit/native');
  const { isa, threads } = describeCpu();
  const { flopsPerSecond, bytesPerSecond } = measureLimits({ threads });
  const speed = `${(flopsPerSecond / 1e9).toFixed(0)} GFLOP/s, ${(bytesPerSecond / 1e9).toFixed(0)} GB/s`;
  return `${isa} on ${threads} threads: ${speed}`;
}

/** Having none is no fault. */
async function describeGpu(): Promise<string> {
  const found = (await import('@temperkit/native')).findGpu();
  if (!found.gpu) return `none, since ${found.reason}`;
  const { name, architecture, memoryBytes } = found.gpu;
  return `${name}, sm_${architecture}, ${formatBytes(memoryBytes)}: ${await compareWithReference('cuda')}. Use it with --device cuda`;
}

/** The log-probabilities of a few tokens under a tiny random model. */
export async function scoreProbe(options: RuntimeOptions): Promise<Float32Array> {
  const { createRuntime, writeRandomModel } = await import('@temperkit/engine');
  const scratch = await mkdtemp(join(tmpdir(), 'temperkit-doctor-'));
  const [base, runtime] = [join(scratch, 'model'), createRuntime(options)];
  try {
    await writeRandomModel(base, llamaConfig({ vocabularySize: 16, width: 64, layers: 2 }), { seed: 0 });
    return await (await runtime.open({ base })).score(PROBE);
  } finally {
    await runtime.close();
    await rm(scratch, { recursive: true, force: true });
  }
}

async function compareWithReference(device: 'cpu' | 'cuda'): Promise<string> {
  const native = await scoreProbe({ backend: 'native', device });
  const gap = Math.max(...REFERENCE.map((value, i) => Math.abs(value - at(native, i))));
  if (gap <= TOLERANCE[device]) return `native and the reference agree within ${gap.toExponential(0)}`;
  const advice = device === 'cpu' ? 'Try TEMPERKIT_ISA=baseline' : 'Run temperkit-cuda-check';
  throw new TemperkitError(`native and the reference differ by ${gap}. ${advice}, and report this.`);
}

const CHECKS: Record<string, () => Promise<string>> = {
  node: async () => `${process.version} on ${process.platform} ${process.arch}`,
  processor: async () => cpus()[0]?.model ?? 'unknown',
  memory: async () => formatBytes(Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY)),
  disk: () => statfs('.').then(({ bavail, bsize }) => `${formatBytes(bavail * bsize)} free in this folder`),
  addon: describeAddon,
  kernels: () => compareWithReference('cpu'),
  gpu: describeGpu,
};

const HELP = `
Checks that this machine can train. It prints Node's version, the processor, memory and free disk, measures the native
kernels' speed, and compares their results on a tiny model with recorded ones. It does the same on a GPU, or says why
there is none. It exits with 1 if a check fails.

With --json it prints \`{ ok, checks: [{ name, ok, detail }] }\`.`;

export function doctorCommand(program: Command): void {
  const command = program
    .command('doctor')
    .summary('check that this machine can train, and how fast it is')
    .description(unwrapped(HELP));

  command.action(() =>
    withContext(command, async ({ signal, print }) => {
      const checks: { name: string; ok: boolean; detail: string }[] = [];
      for (const [name, check] of Object.entries(CHECKS)) {
        signal.throwIfAborted();
        try {
          checks.push({ name, ok: true, detail: await check() });
        } catch (error) {
          checks.push({ name, ok: false, detail: messageOf(error) });
        }
      }
      const ok = checks.every((check) => check.ok);
      print({ ok, checks }, () =>
        table(
          checks.map(({ name, ok, detail }) => [ok ? 'ok' : 'FAIL', name, detail]),
          3,
        ),
      );
      if (!ok) process.exitCode = 1;
    }),
  );
}
