/** Each tarball as its user meets it. TEMPERKIT_OTHER_NODE names more Nodes to run everything on, as PATH would. */
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import semver from 'semver';
import { afterAll, describe, expect, test } from 'vitest';
import { startQueueServer } from '../../packages/cluster/src/testing/server.ts';
import { FIXTURES, PLACEHOLDER, relocate } from '../formats/fixture.ts';
import { readmeExample } from '../readme-example.ts';
import { adviceOf, expectAdvice, expectDefaultsToWork, expectSmall, follow } from './app-checks.ts';
import { install, pack } from './pack.ts';
import { ROOT, run, toolNamed, withDependencies } from './workspace.ts';

const METHOD = /\/(core|rl|budget-control|mopd|partial-rollouts|reward-judge|qat-mxfp4|spec-decode)$/;
/** Without it, Node 20.19 and later would hide a CommonJS build that needs an ES module. */
const NO_REQUIRE_ESM = process.features.require_module ? ['--no-experimental-require-module'] : [];
const NODES = [
  [process.execPath, ...NO_REQUIRE_ESM],
  ...(process.env.TEMPERKIT_OTHER_NODE ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map((node) => [node]),
];

/** The AI SDK is an ES module that needs Node 22.12, where CommonJS can require it. */
const AI_SDK_NODES = NODES.map(([node]) => [node]).filter(([node]) =>
  semver.satisfies(execFileSync(node, ['--version'], { encoding: 'utf8' }).trim(), '>=22.12'),
);

const scratch = mkdtempSync(join(tmpdir(), 'temperkit-packed-'));
const [tarballs, queue] = await Promise.all([pack(join(scratch, 'packs')), startQueueServer()]);
const variables = { HF_HUB_OFFLINE: '1', XDG_CACHE_HOME: join(scratch, 'cache') };
afterAll(() => queue.stop().then(() => rmSync(scratch, { recursive: true })));

/** CommonJS has no await at the top. */
function asCommonJs(example) {
  const imports = /^import [^;]+;.*\n/gm;
  return `${example.match(imports).join('')}void (async () => {\n${example.replace(imports, '')}})();\n`;
}

/** The examples of the report and the provider read a finished run. */
function workingFolder(parent) {
  const folder = mkdtempSync(join(parent, 'cwd-'));
  if (!/(report|provider)$/.test(parent)) return folder;
  relocate(join(FIXTURES, 'format-1'), folder, PLACEHOLDER, folder);
  cpSync(join(folder, 'finished'), join(folder, 'runs/first'), { recursive: true });
  return folder;
}

async function lint({ file }) {
  const { messages, pkg } = await publint({
    pack: { tarball: new Uint8Array(readFileSync(file)).buffer },
    level: 'warning',
  });
  expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
}

/** Under the package's name, as in node_modules. */
async function unpack({ name, file }) {
  const folder = join(scratch, 'unpacked', name);
  mkdirSync(folder, { recursive: true });
  await run(['tar', '-xzf', file, '--strip-components=1'], folder);
  const read = (path) => readFileSync(join(folder, path), 'utf8');
  const filesLike = (pattern) => readdirSync(folder, { recursive: true }).filter((path) => pattern.test(path));
  return { name, folder, read, filesLike, manifest: JSON.parse(read('package.json')) };
}

describe.each(await Promise.all(tarballs.map(unpack)))(
  'the tarball of $name',
  ({ folder, read, filesLike, manifest }) => {
    test('has a description, keywords, engines, a license and a README', () => {
      expect(Object.keys(manifest)).toEqual(expect.arrayContaining(['description', 'keywords', 'engines', 'license']));
      expect(filesLike(/^(LICENSE|README\.md)$/)).toHaveLength(2);
    });

    test('has no dead link, and names no page that is not packed', () => {
      const dead = filesLike(/\.md$/).flatMap((page) => {
        const text = read(page).replace(/^```.*?^```/gms, '');
        const links = [...text.replace(/`[^`\n]*`/g, '').matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(
          ([, path]) => path,
        );
        const named = [...text.matchAll(/`(@?temperkit\/[^`#]+\.(?:md|png))[`#]/g)].map(([, path]) => path);
        return [
          // A registry shows the README alone, so not even a link to a packed file would work.
          ...links.filter((path) => page === 'README.md' || !existsSync(join(folder, dirname(page), path))),
          ...named.filter((path) => !existsSync(join(scratch, 'unpacked', path))),
        ].map((path) => `${page}: ${path}`);
      });
      expect(dead).toEqual([]);
    });

    test('has types that need only what is installed with it', () => {
      const { dependencies, peerDependencies, peerDependenciesMeta } = manifest;
      const isThere = (name) =>
        dependencies?.[name] || (peerDependencies?.[name] && !peerDependenciesMeta?.[name]?.optional);
      // The entry point `@temperkit/native/tfjs` is for programs that have tfjs.
      const imported = filesLike(/(?<!tfjs)\.d\.c?ts$/).flatMap((file) =>
        [
          ...read(file).matchAll(/(?:^import |^(?:import|export) .*from |import\()['"]((?:@[\w-]+\/)?[\w-]+)['"/]/gm),
        ].map(([, name]) => name),
      );
      expect(imported.filter((name) => !isBuiltin(name) && !isThere(name))).toEqual([]);
    });
  },
);

describe.concurrent.each(tarballs.filter(({ name, folder }) => folder && name !== 'temperkit'))('$name', (tarball) => {
  test('passes publint and are-the-types-wrong', async () => {
    await lint(tarball);
    // A worker is only ever started by its path.
    await run([
      join(ROOT, 'tools/node_modules/.bin/attw'),
      tarball.file,
      '--profile',
      'node16',
      '--no-definitely-typed',
      '--exclude-entrypoints',
      'worker',
    ]);
  });

  test("installs alone, and runs its README's example as ESM and as CommonJS, with right types", async () => {
    const folder = join(scratch, tarball.folder);
    const example = await readmeExample(tarball.folder);
    const imported = tarballs.filter(({ name }) => new RegExp(`from '${name}['/]`).test(example));
    const needsSdk = example.includes("from 'ai'");
    const peers = tarball.name === '@temperkit/cluster' ? ['bullmq@6', 'ioredis@5'] : [];
    await install(withDependencies(imported, tarballs), folder, needsSdk ? ['ai@7'] : peers);
    if (METHOD.test(tarball.name)) {
      const installed = readdirSync(join(folder, 'node_modules'), { recursive: true });
      expect(installed.filter((path) => /^@tensorflow|^@temperkit\/native|\.node$/.test(path))).toEqual([]);
    }
    writeFileSync(join(folder, 'example.mts'), example);
    writeFileSync(join(folder, 'example.cts'), asCommonJs(example));
    const module = needsSdk ? 'node20' : 'node16';
    const flags =
      `--strict --skipLibCheck --module ${module} --target es2023 --lib es2023 --types node --typeRoots`.split(' ');
    await run([toolNamed('tsc'), ...flags, join(ROOT, 'node_modules/@types'), 'example.mts', 'example.cts'], folder);
    for (const node of needsSdk ? AI_SDK_NODES : NODES) {
      for (const file of ['example.mjs', 'example.cjs']) {
        // That of `remote` needs a server, which `npm run test:skyrl` gives it.
        const entry = tarball.name === '@temperkit/remote' ? importOnly(folder, file) : join(folder, file);
        await run([...node, entry], workingFolder(folder), { ...variables, TEMPERKIT_CLUSTER: queue.url });
      }
    }
    rmSync(folder, { recursive: true });
  });
});

function importOnly(folder, file) {
  const load = file.endsWith('.cjs') ? 'require' : 'await import';
  writeFileSync(
    join(folder, file),
    `(${load}('@temperkit/remote')).createTinkerRuntime({ url: 'http://127.0.0.1:1' }).close();`,
  );
  return join(folder, file);
}

test('the app is small, runs on the prebuilt addon, and falls back on WebAssembly once tfjs is added', async () => {
  const [folder, app] = [join(scratch, 'app'), tarballs.find(({ name }) => name === 'temperkit')];
  await Promise.all([lint(app), install(tarballs, folder)]);
  expect(existsSync(join(folder, 'node_modules/@temperkit/native/build'))).toBe(false);
  const temperkit = (args) =>
    run([...NODES.at(-1), 'node_modules/.bin/temperkit', ...args.split(' ')], folder, variables);
  await expectSmall(folder);
  await expectDefaultsToWork(folder, temperkit);
  await expectAdvice(folder, temperkit);

  const score = async () => JSON.parse(await temperkit('score --model smoke/model --tokens 1,2,3 --json')).logprobs;
  const native = await score();
  const prebuilt = join(folder, `node_modules/@temperkit/native-${process.platform}-${process.arch}`);
  rmSync(prebuilt, { recursive: true });
  await run(['npm', 'rebuild', '@temperkit/native'], folder, { CXX: 'false' });
  await follow(await adviceOf(score()), folder);
  // That install has put it back.
  rmSync(prebuilt, { recursive: true });
  await expect(temperkit('score --model smoke/model --tokens 1,2 --backend native')).rejects.toThrow('is not built');
  expect(await score()).toEqual(native.map((value) => expect.closeTo(value, 2)));
});
