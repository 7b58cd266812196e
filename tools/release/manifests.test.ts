/** What every published package must say of itself. */
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import semver from 'semver';
import { describe, expect, test } from 'vitest';
import { listPackages, ROOT } from './workspace.ts';

/** Development dependencies whose code the build puts into the package. */
const BUNDLED = { '@temperkit/sandbox': ['just-bash'] };

const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
const installPage = readFileSync(join(ROOT, 'docs/guides/install.md'), 'utf8');

/** The manifests of all that is installed with the package in `folder`, by their folders. */
function installedWith(folder, found = new Map()) {
  const { name, dependencies = {}, peerDependencies = {}, peerDependenciesMeta = {} } = manifestIn(folder);
  const peers = Object.keys(peerDependencies).filter((peer) => !peerDependenciesMeta[peer]?.optional);
  const searched = createRequire(join(folder, 'package.json')).resolve.paths('any-package');
  for (const other of [...Object.keys(dependencies), ...peers, ...(BUNDLED[name] ?? [])]) {
    const home = realpathSync(searched.map((modules) => join(modules, other)).find(existsSync));
    if (!found.has(home)) installedWith(home, found.set(home, manifestIn(home)));
  }
  return found;
}

describe.each(listPackages())('$name', ({ folder }) => {
  const { description, keywords, engines, peerDependencies } = manifestIn(join(ROOT, folder));

  test('has a description, and keywords of its own', () => {
    expect(description).toMatch(/^.{30,160}$/);
    expect(keywords).toContain('temperkit');
    expect(new Set(keywords).size).toBeGreaterThan(4);
  });

  test('claims no Node that CI does not cover, or that a dependency refuses', () => {
    const narrower = [manifestIn(ROOT), ...installedWith(join(ROOT, folder)).values()]
      .filter((other) => !semver.subset(engines.node, other.engines?.node ?? '*'))
      .map((other) => `${other.name} needs ${other.engines.node}`);
    expect(narrower).toEqual([]);
  });

  const sources = join(ROOT, folder, 'src');
  const advised = readdirSync(sources, { recursive: true })
    .filter((file) => /(?<!\.test)\.ts$/.test(file))
    .map((file) => readFileSync(join(sources, file), 'utf8'))
    .filter((source) => source.includes('ifNotInstalled('))
    .flatMap((source) => [...source.matchAll(/'(@?[\w./-]+)@([\d.]+)'/g)].map(([, name, version]) => [name, version]));

  test.for(advised)('advises %s@%s as its manifest and docs/guides/install.md do', ([name, version]) => {
    expect(semver.intersects(version, peerDependencies[name])).toBe(true);
    expect(installPage).toMatch(new RegExp(`npm install [^\`]*${name}@${version}[ \`]`));
  });
});
