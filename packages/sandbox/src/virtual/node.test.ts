/** The virtual `node` against the real one. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { open } from '../testing/fixtures.ts';

const STDIN = 'one\ntwo 世界\n';
const FILES = {
  'lib/index.js': 'exports.double = (x) => 2 * x; exports.isMain = require.main === module;',
  'lib/data.json': '\ufeff{ "a": [1] }',
  'lib/triple.mjs': 'export default (x) => 3 * x; export const name = import.meta.url.split("/").pop();',
};

const SCRIPTS = {
  'console.js': `console.log('%s is %d', 'x', 4, -0, 1n, null, [1, [2, { a: 'b' }]], new Map([[1, new Set('a')]]));
    console.log(class A {}, new (class B { c = Symbol('d') })(), /x/g, new Date(0), Buffer.from('é').toString('hex'));
    console.assert(false); console.log(process.argv.slice(2), structuredClone({ a: [1] }));`,
  'require.js': `#!/usr/bin/env node
    console.log(require('./lib'), require('./lib/data'), require.main === module, require('path').basename(__filename));
    try { require('absent') } catch (error) { console.log(error.code) }`,
  'import.mjs': `import triple, { name } from './lib/triple.mjs'; import { double } from './lib/index.js';
    import { readFile } from 'node:fs/promises';
    console.log(triple(double(1)), name, (await readFile('lib/index.js', 'utf8')).length, (await import('node:os')).EOL);`,
  'fs.js': `const fs = require('fs'); fs.mkdirSync('a/b', { recursive: true }); fs.writeFileSync('a/b/c', 'é');
    fs.appendFileSync('a/b/c', Buffer.from([33])); fs.renameSync('a/b', 'a/d');
    console.log(fs.readdirSync('a'), fs.statSync('a/d/c').size, fs.existsSync('a/b'), fs.readFileSync(0, 'utf8'));
    for (const path of ['none', 'a']) try { fs.readFileSync(path) } catch (error) { console.log(error.code) }
    fs.readFile('a/d/c', 'utf8', (error, text) => console.log(error, text));`,
  'order.js': `setTimeout(() => console.log('late'), 20); const never = setTimeout(() => console.log('never'), 1);
    clearTimeout(never); Promise.resolve().then(() => console.log('soon')); setInterval(() => {}, 1000).unref();
    process.on('exit', (code) => console.log('exit', code)); process.exitCode = 4; console.log('now');`,
  'lines.js': `require('readline').createInterface({ input: process.stdin })
    .on('line', (line) => console.log(line.length)).on('close', () => console.log('end'));`,
  'exit.js': `try { process.exit(3) } finally { console.log('never') }`,
  'rejection.js': `Promise.reject(1).catch(() => {}); (async () => { await 0; console.log('in'); null.x })();`,
  'throw.mjs': `console.log('in'); await 0; throw new Error('no');`,
  'assert.js': `const assert = require('assert'); const cycle = () => { const a = {}; return (a.a = a) };
    const values = () => [0, -0, NaN, '0', null, undefined, [], [0], ['0'], [, ], [undefined], {}, { a: undefined }, { a: 0, b: 1 },
      { b: 1, a: 0 }, Object.create(null), new Date(0), new Date(1), /a/, /a/g, new Set([1, {}]), new Set([{}, 1]), new Map([[1, 2]]),
      new Map([[1, 3]]), new Error('a'), new Error('b'), new Uint8Array(1), new Int8Array(1), new Number(1), new Number(2), cycle()];
    const passes = (work) => { try { work(); return 1 } catch (error) { return error.code === 'ERR_ASSERTION' ? 0 : 2 } };
    for (const name of ['strictEqual', 'deepStrictEqual', 'deepEqual'])
      for (const a of values()) console.log(name, values().map((b) => passes(() => assert[name](a, b, 'no'))).join(''));
    for (const expected of [TypeError, RangeError, /bad/, /good/, { message: /^b/ }, { name: 'Error' }, () => true])
      console.log(passes(() => assert.throws(() => { throw new TypeError('bad') }, expected)));`,
};

test.for(Object.entries(SCRIPTS))('%s prints and exits as in Node', async ([name, source]) => {
  const files = { ...FILES, [name]: source };
  const cwd = mkdtempSync(join(tmpdir(), 'temperkit-node-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const real = spawnSync(process.execPath, [name, 'x', '--y'], { cwd, input: STDIN, encoding: 'utf8', env: {} });
  const { stdout, stderr, exitCode } = await (await open({ files })).exec(`node ${name} x --y`, { stdin: STDIN });
  expect([stdout, exitCode, stderr === ''], stderr).toEqual([real.stdout, real.status, real.stderr === '']);
});

test('node --test finds tests, runs their hooks, and fails if one does', async () => {
  const source = `const { describe, it, beforeEach } = require('node:test'); let n = 0;
    describe('sums', () => { beforeEach(() => n++); it('first', () => {}); it('second', async () => require('assert').equal(n, 1)) });`;
  const { stdout, exitCode } = await (await open({ files: { 'a/sum.test.js': source } })).exec('node --test');
  expect(stdout).toMatch(/^ok 1 - sums > first\nnot ok 2 - sums > second\n.*Expected 2 to equal 1/);
  expect(exitCode).toBe(1);
});

test('a logged error has its message, and both streams join as UTF-8', async () => {
  const sandbox = await open({ files: { 'a.js': "console.log('世'); console.error(new TypeError('é'))" } });
  const { stdout } = await sandbox.exec(
    'node a.js 2>&1 | head -2; node a.js > out 2>&1; head -2 out; node a.js | wc -c',
  );
  expect(stdout).toBe('世\nTypeError: é\n世\nTypeError: é\n4\n');
});

test('a script has no way to the host, and memory in small pieces is capped too', async () => {
  const sandbox = await open({ limits: { memoryBytes: 16 * 2 ** 20 } });
  expect((await sandbox.exec('node -e "require(\'child_process\')"')).stderr).toMatch(/Cannot find module/);
  expect((await sandbox.exec(`node -p "typeof fetch + fs.readdirSync('/')"`)).stdout).toBe(
    'undefinedbin,dev,tmp,usr,workspace\n',
  );
  expect((await sandbox.exec('node -e "for (const a = []; ; ) a.push({})"')).stderr).toMatch(/over the memory limit/);
});

test('names what a script asked of Node in vain, and nothing else', async () => {
  const sandbox = await open();
  const missing = async (source) => (await sandbox.exec('node -', { stdin: source })).missing;
  for (const [source, name] of [
    ['try { new Intl.Collator() } catch {}', 'Intl'],
    ["require('node:zlib')", 'node:zlib'],
    ["require('fs').createReadStream('a')", 'fs.createReadStream'],
    ["import { styleText } from 'util'", 'styleText'],
    ['process.memoryUsage()', 'process.memoryUsage'],
    ['[1000].toLocaleString()', 'toLocaleString'],
    ['(function again() { again() })()', 'a deep call stack'],
    ["require('absent')", undefined],
    ["require('fs').noSuchCall()", undefined],
    ['var crypto = 1; console.log(crypto, new Error(), new Map(), Buffer.from("a"), [1n, new Date()])', undefined],
    ["new (require('events'))().emit('a'); require('assert').deepEqual({ a: 1 }, require('path'))", undefined],
  ]) {
    expect([source, await missing(source)]).toEqual([source, name]);
  }
});
