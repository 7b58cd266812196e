import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { pythonWith, TRANSFORMERS } from '../peers.ts';

const paths = ['make_fixtures.py', '../../packages/engine/fixtures'];
const args = paths.map((path) => fileURLToPath(new URL(path, import.meta.url)));
execFileSync(pythonWith(TRANSFORMERS), [...args, ...process.argv.slice(2)], { stdio: 'inherit' });
