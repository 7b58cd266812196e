// npm's `prepare`. Installed from a git URL, this repository is one package with the whole app inside it, in dist/app.
import { execFileSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';

// It also runs after an install within a checkout, where there is nothing to do.
const isDependency = relative(realpathSync('.'), realpathSync(process.env.INIT_CWD ?? '.')).startsWith('..');
if (isDependency && process.env.npm_config_user_agent?.startsWith('npm/')) {
  const { npm_config_global: _global, npm_config_omit: _omit, ...env } = process.env;
  const node = (...args) => execFileSync(process.execPath, args, { env, stdio: 'inherit' });
  // Not `npm run pack`, which takes minutes more to write types that no project can import from there.
  node('tools/setup.mjs');
  node('--import', 'tsx', 'tools/release/pack-all.ts', '--app', resolve('dist/app'));
}
