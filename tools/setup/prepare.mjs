import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { exclusively } from './lock.mjs';
import { openStamp } from './stamp.mjs';
import { listSteps } from './steps.mjs';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** A child's output goes to standard error, because standard output belongs to the command that follows. */
async function run([program, ...args]) {
  const env = {
    ...process.env,
    PATH: `${join(root, 'node_modules/.bin')}${delimiter}${process.env.PATH}`,
    // `npm run -s` passes its silence on, which would hide pnpm's errors. NODE_ENV=production would skip the build tools.
    npm_config_loglevel: 'warn',
    NODE_ENV: 'development',
    TURBO_TELEMETRY_DISABLED: '1',
  };
  const [code, signal] = await once(spawn(program, args, { cwd: root, env, stdio: ['ignore', 2, 2] }), 'exit');
  if (code !== 0) throw new Error(`\`${[program, ...args].join(' ')}\` failed (${signal ?? `exit code ${code}`}).`);
}

/** Removes a step's `configured` folder if it was made under other settings. A changed source keeps it. */
function dropStaleConfiguration({ name, settings, configured }) {
  const stamp = openStamp(root, { name: `${name}-settings`, inputs: [], settings });
  if (stamp.isCurrent()) return;
  rmSync(join(root, configured), { recursive: true, force: true });
  stamp.write([]);
}

async function runStep(step) {
  const stamp = openStamp(root, step);
  if (stamp.isCurrent()) return;
  console.error(`${step.title}...`);
  stamp.clear();
  try {
    step.check?.();
    if (step.configured) dropStaleConfiguration(step);
    await run(step.command);
    stamp.write(step.outputs());
  } catch (error) {
    if (!step.without || process.env.TEMPERKIT_WERROR === '1') throw error;
    console.error(`Warning: ${error.message}\n${step.without}`);
  }
}

async function runStaleSteps(options) {
  if (listSteps(root, options).every((step) => openStamp(root, step).isCurrent())) return;
  const onWait = () => console.error('Waiting for another set-up of this checkout...');
  await exclusively(join(root, '.cache/setup/lock'), onWait, async () => {
    for (const step of listSteps(root, options)) await runStep(step);
  });
}

/** Installs and builds whatever is out of date, or says why not and exits. Up to date, it writes nothing. */
export async function prepare({ types = false } = {}) {
  try {
    if (Number.parseInt(process.versions.node, 10) < 20) throw new Error(`Node ${process.version} is older than 20.`);
    await runStaleSteps({ types });
  } catch (error) {
    console.error(`temperkit could not be set up: ${error.message}`);
    process.exit(1);
  }
}
