/** The kit's `./run`. It writes its report after every step, so that a GPU which hangs loses none of the earlier ones. */
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { InputError } from '@temperkit/core';
import { runScript } from '../../examples/run-script.ts';
import { type Gpu, gpuSchema, isEmulated } from './lines.ts';
import { type Outcome, runStep, type Step } from './step.ts';
import { targetsOf } from './targets.ts';
import { SMOKE_REHEARSAL, workloadsOn } from './workloads.ts';

/** Eight minutes, less the unpacking and the cleaning up. */
const SECONDS = 455;
/** These must pass. The others only measure, and may run out of time. */
const CHECKS = ['kernels', 'families', 'smoke', 'smoke-learned'];
const [APP, NODE] = [dirname(fileURLToPath(import.meta.url)), process.execPath];

/** cuBLAS comes with a toolkit, or with PyTorch. */
function libraryPath(): string {
  const inPython = "import sys; print(*(p + '/nvidia/cu13/lib' for p in sys.path if p), sep=':', end='')";
  const { stdout } = spawnSync('python3', ['-c', inPython], { encoding: 'utf8' });
  return [process.env.LD_LIBRARY_PATH, '/usr/local/cuda/lib64', stdout].filter(Boolean).join(':');
}

function stepsOn(gpu: Gpu, env: NodeJS.ProcessEnv): Record<string, Step> {
  const check = [join(APP, 'temperkit-cuda-check'), '--json'];
  const smoke = ['node_modules/temperkit/dist/main.js', 'run', 'smoke', '--out', 'smoke', '--device', 'cuda', '--json'];
  const cuts = isEmulated(gpu) ? SMOKE_REHEARSAL.flatMap((setting) => ['--set', setting]) : [];
  const job = JSON.stringify({ ...workloadsOn(isEmulated(gpu)), device: isEmulated(gpu) ? 'cpu' : 'cuda' });
  return {
    kernels: { command: [...check, '--no-timing'], seconds: 60, env },
    families: { command: [NODE, 'families.js'], seconds: 60, env },
    smoke: { command: [NODE, ...smoke, ...cuts], seconds: 150, env, isOneValue: true },
    ...(!isEmulated(gpu) && {
      'smoke-learned': { command: [NODE, 'check-smoke.mjs', 'smoke/summary.json'], seconds: 10, env },
    }),
    speed: { command: [NODE, 'speed.js'], seconds: 150, env },
    timings: { command: [...check, '--only-timing', '--shrink', isEmulated(gpu) ? '64' : '1'], seconds: 150, env },
    // With the libraries that it came with.
    pytorch: { command: ['python3', 'peer.py', job], seconds: SECONDS, env: process.env },
  };
}

runScript(async () => {
  const options = { out: { type: 'string', default: 'gpu-report.json' }, only: { type: 'string' } } as const;
  const { out, only } = parseArgs({ options }).values;
  const env = {
    ...process.env,
    LD_LIBRARY_PATH: libraryPath(),
    TEMPERKIT_CUDA_ADDON: join(APP, 'temperkit-cuda.node'),
  };
  const search = runStep({ command: [NODE, 'find-gpu.js'], seconds: 60, env }, APP);
  const { data: gpu } = gpuSchema.safeParse(search.results[0]);
  if (!gpu) throw new InputError(`There is no GPU to test: ${search.results[0]?.reason ?? search.log}.`);

  const all = stepsOn(gpu, env);
  const names = only?.split(',') ?? Object.keys(all);
  const unknown = names.find((name) => !Object.hasOwn(all, name));
  if (unknown !== undefined)
    throw new InputError(`No step is named "${unknown}". Choose from ${Object.keys(all).join(', ')}.`);
  const steps: Record<string, Outcome> = {};
  const isOk = (): boolean =>
    Object.entries(steps).every(([name, { status }]) =>
      CHECKS.includes(name) ? status === 'passed' : status !== 'failed',
    );
  const save = (ok: boolean | null): void => {
    const report = {
      formatVersion: 1,
      date: new Date(),
      gpu,
      ok,
      seconds: process.uptime(),
      targets: targetsOf(steps),
    };
    writeFileSync(out, `${JSON.stringify({ ...report, steps }, null, 1)}\n`);
  };

  save(null);
  console.error(
    `${gpu.name}, sm_${gpu.architecture}${isEmulated(gpu) ? ': a rehearsal, whose speeds mean nothing' : ''}`,
  );
  for (const [name, step] of Object.entries(all).filter(([name]) => names.some((asked) => name.startsWith(asked)))) {
    const outcome = runStep({ ...step, seconds: Math.min(step.seconds, SECONDS - process.uptime()) }, APP);
    steps[name] = outcome;
    save(null);
    console.error(
      `${name}: ${outcome.status}, with ${outcome.results.length} results in ${outcome.seconds.toFixed(0)} s`,
    );
    for (const line of outcome.results.filter(({ matches }) => matches === false)) console.error(JSON.stringify(line));
    if (outcome.log) console.error(outcome.log);
  }
  save(isOk());
  console.error(`${JSON.stringify(targetsOf(steps))}\nWrote ${resolve(out)}.`);
  if (!isOk()) process.exitCode = 1;
});
