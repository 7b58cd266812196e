/** `npm run gpu:kit -- --out DIR [--emulated]`: a folder whose `./run` proves the CUDA device on a bare machine. */
import { spawnSync } from 'node:child_process';
import { createReadStream, createWriteStream } from 'node:fs';
import { cp, mkdir, mkdtemp, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { parseArgs } from 'node:util';
import { constants, createBrotliCompress, createGzip } from 'node:zlib';
import { InputError, sum } from '@temperkit/core';
import { build } from 'tsup';
import { runScript } from '../../examples/run-script.ts';
import { install, pack } from '../release/pack.ts';
import { ROOT, run } from '../release/workspace.ts';

const MOST_BYTES = 60e6;
const HERE = join(ROOT, 'tools/gpu-kit');
/** What nothing in the kit loads: images, the addon's builder, types and source maps. */
const LEFT_OUT = ['@img', 'cmake-js', 'node-addon-api', '*.map', '*.d.ts', '*.d.cts', '*.d.mts'];
const BROTLI = { [constants.BROTLI_PARAM_QUALITY]: 7, [constants.BROTLI_PARAM_LGWIN]: 24 };

/** The packages as a user installs them, with the device, the kit's programs and a small model of each family. */
async function writeApp(app: string, device: string, scratch: string): Promise<void> {
  await install(await pack(join(scratch, 'packs')), app);
  await writeFile(join(app, 'package.json'), '{ "type": "module" }\n');
  const entry = ['main', 'find-gpu', 'families', 'speed'].map((name) => join(HERE, `${name}.ts`));
  await build({ entry, outDir: app, format: 'esm', external: [/^@temperkit\//, 'zod'], config: false, silent: true });
  for (const file of [
    `${device}/Release/temperkit-cuda.node`,
    `${device}/temperkit-cuda-check`,
    `${HERE}/peer.py`,
    `${ROOT}/.ci/check-smoke.mjs`,
  ]) {
    await cp(file, join(app, basename(file)));
  }
  const filter = (file: string): boolean => !file.endsWith('gradients.safetensors');
  await cp(join(ROOT, 'packages/engine/fixtures'), join(app, 'models'), { recursive: true, filter });
}

runScript(async () => {
  const { values } = parseArgs({ options: { out: { type: 'string' }, emulated: { type: 'boolean' } } });
  if (!values.out) throw new InputError('Usage: npm run gpu:kit -- --out DIR [--emulated]');
  const out = resolve(process.env.INIT_CWD ?? '.', values.out);
  const device = join(ROOT, 'native/build', values.emulated ? 'emulated' : 'cuda');
  if (values.emulated) await run(['npm', 'run', 'build:emulated'], join(ROOT, 'native'));
  else if (spawnSync(process.env.CUDACXX || 'nvcc', ['--version']).status !== 0) {
    throw new InputError('The kit needs nvcc. Put it on the PATH, or name it in CUDACXX.');
  }

  const scratch = await mkdtemp(join(tmpdir(), 'temperkit-kit-'));
  try {
    const [app, archive] = [join(scratch, 'app'), join(scratch, 'app.tar')];
    await writeApp(app, device, scratch);
    await run(['tar', '-cf', archive, ...LEFT_OUT.map((name) => `--exclude=${name}`), '.'], app);
    await mkdir(out, { recursive: true });
    await Promise.all([
      pipeline(createReadStream(process.execPath), createGzip({ level: 9 }), createWriteStream(join(out, 'node.gz'))),
      pipeline(
        createReadStream(archive),
        createBrotliCompress({ params: BROTLI }),
        createWriteStream(join(out, 'app.tar.br')),
      ),
      cp(join(HERE, 'run'), join(out, 'run')),
    ]);
  } finally {
    await rm(scratch, { recursive: true });
  }
  const bytes = sum(
    await Promise.all(['run', 'node.gz', 'app.tar.br'].map(async (name) => (await stat(join(out, name))).size)),
  );
  if (bytes > MOST_BYTES) throw new Error(`The kit takes ${bytes} bytes, and must stay under ${MOST_BYTES}.`);
  console.error(
    `Wrote ${(bytes / 1e6).toFixed(1)} MB to ${out}. Copy it to a machine with a GPU, and start ./run there.`,
  );
});
