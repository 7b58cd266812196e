/** `npm run pack -- [--out DIR] [--app DIR]`: writes every package's tarball. `--app` also installs them all there. */
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { install, pack } from './pack.ts';
import { ROOT } from './workspace.ts';

const { values } = parseArgs({ options: { out: { type: 'string' }, app: { type: 'string' } } });
const fromCaller = (path: string): string => resolve(process.env.INIT_CWD ?? '.', path);
const out = values.out ? fromCaller(values.out) : join(ROOT, 'dist/packs');
const tarballs = await pack(out);
if (values.app) await install(tarballs, fromCaller(values.app));
console.error(`Wrote ${tarballs.length} tarballs to ${out}.`);
