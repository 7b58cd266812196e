import { existsSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLimiter } from '@temperkit/core';
import { writePages } from './pages.ts';
import { listPackages, type Package, ROOT, run, toolNamed } from './workspace.ts';

export type Tarball = Pick<Package, 'name' | 'version' | 'dependencies'> & { file: string; folder?: string };

const NATIVE = '@temperkit/native';
const ADDON = 'temperkit.node';

const fileOf = (out: string, { name, version }: Pick<Package, 'name' | 'version'>): string =>
  join(out, `${name.replace('@', '').replace('/', '-')}-${version}.tgz`);

/** By platform: those in the folders of `prebuilt`, or else this checkout's own. */
async function findAddons(prebuilt: string | undefined): Promise<[platform: string, file: string][]> {
  if (prebuilt) return (await readdir(prebuilt)).map((platform) => [platform, join(prebuilt, platform, ADDON)]);
  const own = join(ROOT, 'native/build/Release', ADDON);
  return existsSync(own) ? [[`${process.platform}-${process.arch}`, own]] : [];
}

/** `fill` writes the package into a scratch folder, and returns where in it. */
async function packFolder(out: string, fill: (scratch: string) => Promise<string>): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), 'temperkit-pack-'));
  try {
    await run(['npm', 'pack', '--ignore-scripts', '--pack-destination', out], await fill(scratch));
  } finally {
    await rm(scratch, { recursive: true });
  }
}

async function packAddon(
  { version, license, keywords, engines }: Package,
  platform: string,
  addon: string,
  out: string,
): Promise<Tarball> {
  const [name, [os, cpu]] = [`${NATIVE}-${platform}`, platform.split('-')];
  const description = `The prebuilt addon of ${NATIVE} for ${platform}`;
  const manifest = {
    name,
    version,
    description,
    keywords: [...keywords, 'prebuilt', platform],
    license,
    engines,
    main: ADDON,
    os: [os],
    cpu: [cpu],
    ...(os === 'linux' && { libc: ['glibc'] }),
  };
  await packFolder(out, async (folder) => {
    await writeFile(join(folder, 'package.json'), JSON.stringify(manifest, null, 2));
    await writeFile(join(folder, 'README.md'), `${description}, which installs it.\n`);
    await Promise.all([copyFile(addon, join(folder, ADDON)), copyFile(join(ROOT, 'LICENSE'), join(folder, 'LICENSE'))]);
    return folder;
  });
  return { name, version, dependencies: {}, file: fileOf(out, manifest) };
}

/** Packs a built checkout into the folder `out`, and returns the tarballs in an order to publish them in. */
export async function pack(out: string, prebuilt?: string): Promise<Tarball[]> {
  const [packages, addons] = [listPackages(), await findAddons(prebuilt)];
  const native = packages.find(({ name }) => name === NATIVE);
  if (!native) throw new Error(`The workspace has no ${NATIVE}.`);
  await mkdir(out, { recursive: true });
  const binaries = await Promise.all(addons.map((addon) => packAddon(native, ...addon, out)));
  const variables = { TEMPERKIT_PLATFORMS: addons.map(([platform]) => platform).join(' ') };
  const inTurn = createLimiter(2);
  const packOne = (one: Package) =>
    packFolder(out, async (scratch) => {
      // pnpm writes the manifest as it is published, but has no hook for other files.
      await run([toolNamed('pnpm'), 'pack', '--pack-destination', scratch], join(ROOT, one.folder), variables);
      await run(['tar', '-xzf', fileOf(scratch, one)], scratch);
      const unpacked = join(scratch, 'package');
      await writePages(one, unpacked, packages);
      return unpacked;
    });
  await Promise.all(packages.map((one) => inTurn(() => packOne(one))));
  const own = binaries.filter(({ name }) => name === `${NATIVE}-${process.platform}-${process.arch}`);
  for (const { name, version } of own) native.dependencies[name] = version;
  return [...binaries, ...packages.map((one) => ({ ...one, file: fileOf(out, one) }))];
}

/** Installs tarballs into a new folder, as a user would. */
export async function install(
  tarballs: readonly Tarball[],
  folder: string,
  more: readonly string[] = [],
): Promise<void> {
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'package.json'), '{ "private": true }\n');
  const flags = ['--prefix', folder, '--no-global', '--no-audit', '--no-fund', '--no-package-lock', '--prefer-offline'];
  await run(['npm', 'install', ...flags, ...tarballs.map(({ file }) => file), ...more], folder);
}
