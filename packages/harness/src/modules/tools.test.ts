import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Call, fakeSandbox, play } from '../../fixtures/world.ts';
import { shellPath } from '../workspace/shell.ts';

const patchOf = (...lines: string[]): string => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
const patching = (...lines: string[]): Call => ['apply_patch', { input: patchOf(...lines) }];

async function use(config: string, files: Parameters<typeof fakeSandbox>[0], ...calls: Call[]) {
  const sandbox = fakeSandbox(files);
  const { results } = await play({ config, sandbox }, ...calls);
  return { results, files: sandbox.texts(), commands: sandbox.commands };
}

describe('editing', () => {
  const update = ['*** Update File: a', ' one', '-two', '+$& 2'];
  it.each<[string, Call]>([
    ['kimi-code', ['Edit', { path: 'a', old_string: 'one\ntwo', new_string: 'one\n$& 2' }]],
    ['claude-code', ['Edit', { file_path: 'a', old_string: 'two', new_string: '$& 2' }]],
    ['openclaw', ['edit', { path: 'a', oldText: 'two', newText: '$& 2' }]],
    ['hermes', ['patch', { path: 'a', old_string: 'two', new_string: '$& 2' }]],
    ['hermes', ['patch', { mode: 'patch', patch: patchOf(...update) }]],
    ['codex', patching(...update)],
  ])("%s changes one line and keeps the file's style (%#)", async (preset, call) => {
    for (const a of ['one\ntwo\n', '\uFEFFone\r\ntwo\r\n', 'one\ntwo', 'zero\r\none\ntwo\nthree\r\n']) {
      expect((await use(preset, { a }, call)).files).toEqual({ a: a.split('two').join('$& 2') });
    }
  });

  it.each([
    [{ old_string: 'x' }, '2 times'],
    [{ old_string: 'z' }, 'does not contain'],
    [{ old_string: '' }, 'is empty'],
    [{ path: 'binary' }, 'not UTF-8'],
    [{ path: '../a' }, 'outside the workspace'],
    [{ file_path: 'a' }, 'Unrecognized key'],
  ])('refuses to replace with %j', async (fields, why) => {
    const call: Call = ['Edit', { path: 'a', old_string: 'x x', new_string: 'y', ...fields }];
    const { results, files } = await use('kimi-code', { a: 'x x', binary: Uint8Array.of(120, 255) }, call);
    expect([results[0], files.a]).toEqual([expect.stringContaining(why), 'x x']);
  });

  it('replaces all when asked', async () => {
    const call: Call = ['Edit', { path: 'a', old_string: 'x', new_string: 'y', replace_all: true }];
    expect((await use('kimi-code', { a: 'x x' }, call)).files).toEqual({ a: 'y y' });
  });

  it('adds, deletes, moves, and places hunks by anchor, end of file or loose spacing', async () => {
    const { files } = await use(
      'codex',
      { a: 'f\n  x\ng\n  x\n  y\nz\nz\n', old: '' },
      patching(
        ...['*** Add File: d/new', '+hi', '+', '*** Delete File: old', '*** Update File: a', '*** Move to: b'],
        ...['@@ g', '-  x', '+  X', ' y', '@@', '-z', '+Z', '*** End of File', '@@', '+end'],
      ),
    );
    expect(files).toEqual({ 'd/new': 'hi\n\n', b: 'f\n  x\ng\n  X\n  y\nz\nZ\nend\n' });
  });

  it.each([
    [['*** Update File: a', '-absent'], 'does not have these lines'],
    [['*** Update File: a', 'bare'], 'Line 5 of the patch'],
    [['*** Delete File: absent'], 'no such file'],
    [['*** Delete File: a', '*** Update File: a', '+x'], 'after deleting it'],
    [['*** Add File: d/../../out', '+x'], 'inside the workspace'],
  ])('changes nothing if a patch goes on with %j', async (lines, why) => {
    const { results, files } = await use('codex', { a: 'x\n' }, patching('*** Add File: b', '+b', ...lines));
    expect([results[0], files]).toEqual([expect.stringContaining(why), { a: 'x\n' }]);
  });

  it('reads an anchor that has no space before it', async () => {
    const { files } = await use('codex', { a: '\nx\ng\nx\n' }, patching('*** Update File: a', '@@g', '-x', '+y'));
    expect(files).toEqual({ a: '\nx\ng\ny\n' });
  });

  it('turns any file into any other', async () => {
    const line = fc.oneof(fc.string(), fc.constantFrom('*** End Patch', '@@', '', '*** Add File: b'));
    const property = fc.asyncProperty(fc.array(fc.tuple(fc.constantFrom(' ', '+', '-'), line)), async (diff) => {
      const without = (mark: string) => diff.flatMap(([own, text]) => (own === mark ? [] : `${text}\n`)).join('');
      const call = patching('*** Update File: a', ...diff.map((parts) => parts.join('')));
      expect((await use('codex', { a: without('+') }, call)).files).toEqual({ a: without('-') });
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

describe('reading and searching', () => {
  const files = { 'a.js': 'one\nTwo\nthree\n', 'src/b.ts': 'two', 'src/c/d.js': '', 'src2/e': `${'a'.repeat(99)}!` };
  it.each<[string, Call, string]>([
    ['kimi-code', ['Read', { path: 'a.js', line_offset: -1 }], '3\tthree'],
    ['openclaw', ['read', { path: 'a.js', offset: 2, limit: 1 }], '2\tTwo\n[Lines 3 to 3 are not shown.]'],
    ['hermes', ['read_file', { path: 'a.js', offset: 9 }], 'Error: a.js ends at line 3.'],
    ['kimi-code', ['Glob', { pattern: '**/*.js' }], 'a.js\nsrc/c/d.js'],
    ['kimi-code', ['Glob', { pattern: 'src/*.{js,ts}' }], 'src/b.ts'],
    ['kimi-code', ['Glob', { pattern: '[!b]*', path: './src/' }], 'src/c/d.js'],
    ['claude-code', ['Grep', { pattern: 't[wh]', '-i': true }], 'a.js\nsrc/b.ts'],
    ['claude-code', ['Grep', { pattern: 'e$', path: 'a.js', output_mode: 'content' }], 'a.js:1:one\na.js:3:three'],
    ['claude-code', ['Grep', { pattern: '^(a+)+$' }], 'No matches.'],
    ['claude-code', ['Grep', { pattern: '(' }], expect.stringMatching(/^Error: .*missing closing/)],
    ['claude-code', ['Grep', { pattern: 'a', path: '..' }], expect.stringContaining('Error: No files at ..')],
    ['hermes', ['search_files', { pattern: 'wo', file_glob: '*.ts' }], 'src/b.ts:1:two'],
    ['hermes', ['search_files', { pattern: '?.ts', target: 'files' }], 'src/b.ts'],
  ])('%s %j', async (preset, call, expected) => {
    expect((await use(preset, files, call)).results).toEqual([expected]);
  });
});

describe('the shell', () => {
  it.each<[string, Call, object]>([
    ['minimal', ['bash', { command: 'ls' }], { command: 'ls', timeoutMs: undefined }],
    ['kimi-code', ['Bash', { command: 'ls', cwd: '-d' }], { command: "cd './-d' || exit\nls" }],
    ['claude-code', ['Bash', { command: 'ls', timeout: 50, description: 'List' }], { timeoutMs: 50 }],
    ['codex', ['shell_command', { command: 'ls', timeout_ms: 1e15 }], { timeoutMs: 120_000 }],
    ['openclaw', ['exec', { command: 'ls', timeout: 2 }], { timeoutMs: 2000 }],
    ['hermes', ['terminal', { command: 'ls', timeout: 0.5 }], { timeoutMs: 500 }],
  ])('%s %j', async (preset, call, expected) => {
    expect((await use(preset, {}, call)).commands).toMatchObject([expected]);
  });

  it.each([
    [{ stdout: 'a\n', stderr: 'b\n', exitCode: 2 }, 'a\n[stderr]\nb\n[exit code 2]'],
    [{ exitCode: null, timedOut: true, truncated: true }, '[output cut off]\n[timed out]'],
    [{ exitCode: null }, '[killed]'],
  ])('reports %j', async (result, expected) => {
    expect((await play({ sandbox: fakeSandbox({}, result) }, ['bash', { command: 'x' }])).results).toEqual([expected]);
  });

  it.skipIf(process.platform === 'win32')('hands a real shell any path as one literal word', () => {
    const paths = ["it's", '$(echo x)', '`echo x`', '$HOME', '*', 'a b\nc', '-n', '\\', "'; echo x; '"];
    const printed = execFileSync('sh', ['-c', `printf '%s|' ${paths.map(shellPath).join(' ')}`], { encoding: 'utf8' });
    expect(printed).toBe(paths.map((path) => `./${path}|`).join(''));
  });
});
