// npm's `prepare`. Installed from a git URL, this repository is one package with the whole app inside it, in dist/app.
import { execFileSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { relative } from 'node:path';

// It also runs after an install within a checkout, where there is nothing to do.
const isDependency = relative(realpathSync('.'), realpathSync(process.env.INIT_CWD ?? '.')).startsWith('..');
if (isDependency && process.env.npm_config_user_agent?.startsWith('npm/')) {
  const { npm_config_global: _global, npm_config_omit: _omit, ...env } = process.env;
  execFileSync('npm', ['run', 'pack', '--', '--app', 'dist/app'], { env, stdio: 'inherit' });
}
