import { posix } from 'node:path';
import type { FileSystem } from '../file-system.ts';
import type { Program } from '../guest/host.ts';
import { descendants } from '../tree.ts';

type Invocation = Omit<Program, 'cwd' | 'env'>;

const IGNORED =
  /^--(no-warnings|enable-source-maps|trace-|experimental-|max-old-space-size=|stack-size=|test-reporter=)/;
const TEST_FILE = /(^|\/)(test\/.*|test|test-[^/]*|[^/]*[._-]test)\.[cm]?js$/;

function testFiles(files: FileSystem, paths: string[]): string[] {
  return paths.flatMap((path) => {
    const node = files.find(path);
    if (node?.type !== 'directory') return [path];
    const found = Array.from(descendants(node, `${path}/`), ([file]) => file);
    return found.filter((file) => TEST_FILE.test(file) && !file.includes('/node_modules/')).sort();
  });
}

/** Reads `node`'s command line. A string says what is wrong with it. */
export function parseArguments(args: readonly string[], cwd: string, files: FileSystem): Invocation | string {
  const rest = [...args];
  const invocation: Invocation = { action: 'run', paths: [], argv: [] };
  while (/^-./.test(rest[0] ?? '')) {
    const flag = rest.shift() ?? '';
    if (flag === '--') break;
    if (['-e', '--eval', '-p', '--print', '-pe'].includes(flag)) {
      if (flag.includes('p')) invocation.action = 'print';
      invocation.source = rest.shift();
      if (invocation.source === undefined) return `${flag} requires an argument`;
    } else if (flag === '-v' || flag === '--version') invocation.action = 'version';
    else if (flag === '-c' || flag === '--check') invocation.action = 'check';
    else if (flag === '--test') invocation.action = 'test';
    else if (!IGNORED.test(flag) && !flag.startsWith('--input-type=')) return `bad option: ${flag}`;
  }
  if (invocation.action === 'test') {
    const paths = (rest.length > 0 ? rest : ['.']).map((path) => posix.resolve(cwd, path));
    return { ...invocation, paths: testFiles(files, paths) };
  }
  const [script = '-', ...own] = rest;
  if (invocation.source !== undefined || script === '-') return { ...invocation, argv: rest };
  const path = posix.resolve(cwd, script);
  return { ...invocation, paths: [path], argv: [path, ...own] };
}
