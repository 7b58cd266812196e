import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { pythonWith, VISION } from '../peers.ts';

const pathOf = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const names = process.argv.slice(2);
const scripts = [
  'make_fixtures.py',
  ...(names.length === 0 || names.includes('idefics3') ? ['make_vision_fixture.py'] : []),
];
for (const script of scripts) {
  const args = [pathOf(script), pathOf('../../packages/engine/fixtures'), ...names];
  execFileSync(pythonWith(VISION), args, { stdio: 'inherit' });
}
