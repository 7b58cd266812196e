/** The committed tree as its maintainer releases it, and as users then install it. */
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../packages/cluster/src/testing/server.ts';
import { adviceOf, expectAdvice, expectDefaultsToWork, expectSmall, follow } from '../release/app-checks.ts';
import { install } from '../release/pack.ts';
import { listPackages, ROOT, run } from '../release/workspace.ts';
import { startPeer } from './server.ts';

const scratch = mkdtempSync(join(tmpdir(), 'temperkit-release-'));
const at = (...parts) => join(scratch, ...parts);
const temperkit = (folder, args) =>
  run([join(folder, 'node_modules/.bin/temperkit'), ...args.split(' ')], folder, { XDG_CACHE_HOME: at('cache') });
afterAll(() => rmSync(scratch, { recursive: true }));

/** With no uplink, so nothing that is published can go further. */
async function startRegistry() {
  await install([], at('verdaccio'), ['verdaccio@6.2']);
  const host = `127.0.0.1:${await freePort()}`;
  const packages = { '**': { access: '$all', publish: '$authenticated' } };
  const config = {
    storage: 'storage',
    auth: { htpasswd: { file: 'users' } },
    packages,
    max_body_size: '50mb',
    listen: host,
  };
  writeFileSync(at('verdaccio/config.yaml'), JSON.stringify(config));
  const url = `http://${host}/`;
  const server = await startPeer(
    [at('verdaccio/node_modules/.bin/verdaccio'), '--config', 'config.yaml'],
    `${url}-/ping`,
    { cwd: at('verdaccio') },
  );
  onTestFinished(server.stop);
  const body = JSON.stringify({ name: 'maintainer', password: 'for-this-test' });
  const user = await fetch(`${url}-/user/org.couchdb.user:maintainer`, {
    method: 'PUT',
    headers: { 'content-type': 'application/json' },
    body,
  });
  return { url, login: `//${host}/:_authToken=${(await user.json()).token}\n` };
}

test('one command releases to a registry, from which the app installs and builds its addon if it must', async () => {
  const [{ url, login }, clone] = [await startRegistry(), at('clone')];
  await run(['git', 'clone', ROOT, clone]);
  writeFileSync(join(clone, '.npmrc'), login);
  writeFileSync(join(clone, '.git/info/exclude'), '.npmrc\n');
  for (const [key, value] of [
    ['name', 'test'],
    ['email', 'test@example.com'],
  ])
    await run(['git', 'config', `user.${key}`, value], clone);
  writeFileSync(join(clone, '.changeset/trial.md'), "---\n'temperkit': patch\n---\n\nA trial.\n");
  const release = () => run(['npm', 'run', 'release', '--', '--registry', url], clone);
  await expect(release()).rejects.toThrow('Commit or remove these first');
  await run(['git', 'add', '.changeset'], clone);
  await run(['git', 'commit', '--message', 'Add a changeset'], clone);

  await release();
  const { version } = JSON.parse(readFileSync(join(clone, 'apps/cli/package.json'), 'utf8'));
  expect(await run(['git', 'tag'], clone)).toContain(`temperkit@${version}`);
  expect(readFileSync(join(clone, 'apps/cli/CHANGELOG.md'), 'utf8')).toContain('A trial.');
  expect((await release()).match(/is there already/g)).toHaveLength(listPackages().length + 1);

  // Other packages come from the usual registry, so the one name without our scope is given by its address.
  const app = at('from-registry');
  await install([], app, [
    `${url}temperkit/-/temperkit-${version}.tgz`,
    `--@temperkit:registry=${url}`,
    `--allow-remote=all`,
  ]);
  const built = join(app, 'node_modules/@temperkit/native/build');
  expect([JSON.parse(await temperkit(app, 'doctor --json')).ok, existsSync(built)]).toEqual([true, false]);
  writeFileSync(
    join(app, `node_modules/@temperkit/native-${process.platform}-${process.arch}/temperkit.node`),
    'for another system',
  );
  await run(['npm', 'rebuild', '@temperkit/native'], app);
  expect([JSON.parse(await temperkit(app, 'doctor --json')).ok, existsSync(built)]).toEqual([true, true]);
});

test('the app from a git URL is small, runs, and finds the packages that it asks for', async () => {
  const app = at('from-git');
  const command = (args) => temperkit(app, args);
  // Without a lockfile, the next `npm install` would build it again.
  await install([], app, [`git+${pathToFileURL(ROOT)}`, '--allow-git=all', '--package-lock']);
  await expectSmall(app);
  await expectDefaultsToWork(app, command);
  await expectAdvice(app, command);

  const score = (backend) => command(`score --model smoke/model --tokens 1,2,3 --json --backend ${backend}`);
  await follow(await adviceOf(score('wasm')), app);
  const [native, wasm] = [await score('native'), await score('wasm')].map((text) => JSON.parse(text).logprobs);
  expect(wasm).toEqual(native.map((value) => expect.closeTo(value, 2)));
});
