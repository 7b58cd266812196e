/** Checks the commands, flags and settings that a page names without running them. */
import { posix } from 'node:path';
import { recipeJsonSchema } from '@temperkit/pipeline';
import { z } from 'zod';
import { createProgram } from '../../apps/cli/src/program.ts';
import { FILES, read } from './pages.ts';
import { type Command, withSubcommands } from './reference/commands.ts';
import type { Node } from './reference/settings.ts';
import { wordsOf } from './shell.ts';

const PLACEHOLDER = /^[A-Z…<$]/;
const FILE_NAME = /\.(jsonl?|yaml|ts|js|md|html|csv|parquet|safetensors|onnx|gguf)$/;

const program = createProgram();
const schema = recipeJsonSchema() as Node;
const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()).default({}) });
const scriptsIn = (manifest: string) => manifestSchema.parse(JSON.parse(read(manifest))).scripts;
const flagOf = (word: string): string | undefined => /^\[?(--[a-z][\w-]*)/.exec(word)?.[1];
const optionOf = (commands: Command[], flag: string) =>
  commands.flatMap(({ options }) => options).find(({ long }) => long === flag);

function hasKey(node: Node | boolean | undefined, [key, ...rest]: string[]): boolean {
  if (key === undefined || key === '*' || typeof node !== 'object') return Boolean(node);
  if (node.anyOf) return node.anyOf.some((one) => hasKey(one, [key, ...rest]));
  const isOpen = Object.keys(node).every((keyword) => keyword === 'description');
  return isOpen || hasKey(node.properties?.[key] ?? node.items ?? node.additionalProperties, rest);
}

const settingProblems = (key: string): string[] => (hasKey(schema, key.split('.')) ? [] : [`no setting ${key}`]);

function cliProblems(words: string[], command: Command = program): string[] {
  const [name = '', ...rest] = words;
  if (command.commands.length > 0 && /^[a-z]/.test(name)) {
    const named = command.commands.find((one) => one.name() === name);
    return named ? cliProblems(rest, named) : [`no command ${name}`];
  }
  return words.flatMap((word, index) => {
    const flag = flagOf(word);
    if (!flag || flag === '--help') return [];
    const option = optionOf([command, program], flag);
    if (!option) return [`no flag ${flag}`];
    const value = (/=(.*)/.exec(word)?.[1] ?? words[index + 1] ?? '').replace(/^['"]|['"\]]$/g, '');
    if (!value || PLACEHOLDER.test(value) || flagOf(value)) return [];
    if (flag === '--set') return /^key=/i.test(value) ? [] : settingProblems(value.replace(/=.*/s, ''));
    const unknown = value.split('|').filter((choice) => option.argChoices?.includes(choice) === false);
    return unknown.map((choice) => `${flag} does not take ${choice}`);
  });
}

/** Scripts parse their own flags, so the most that can be told is whether their source names one. */
function namesFlag(sources: string[], flag: string): boolean {
  const name = flag.slice(2);
  const pattern = new RegExp(`(--|')${name}(?![\\w-])|\\b${name}: (\\{|\\w+\\()`);
  const isSource = (file: string) =>
    /(?<!\.test)\.(ts|m?js|sh)$/.test(file) && sources.some((path) => file.startsWith(path));
  return FILES.some((file) => isSource(file) && pattern.test(read(file)));
}

function scriptProblems([name = '', ...args]: string[], page: string): string[] {
  if (name === 'temperkit') return cliProblems(args.filter((word) => word !== '--'));
  if (!name || PLACEHOLDER.test(name)) return [];
  const manifests = ['package.json', posix.join(posix.dirname(page), 'package.json')].filter((path) =>
    FILES.includes(path),
  );
  const script = manifests.map((manifest) => scriptsIn(manifest)[name]).find(Boolean);
  if (!script) return [`no script ${name}`];
  const flags = args.flatMap((word) => flagOf(word) ?? []);
  // `example` hands the flags that it does not know to `temperkit run`.
  const own = flags.filter((flag) => name !== 'example' || cliProblems(['run', flag]).length > 0);
  const file = script.match(/tools\/\S+/g)?.at(-1) ?? '';
  const sources = name === 'example' ? [file, 'examples'] : [file.replace(/^(tools\/[^/]+)\/.*/, '$1')];
  return script.includes('vitest') ? [] : own.flatMap((flag) => (namesFlag(sources, flag) ? [] : `no flag ${flag}`));
}

/** Of a command line. Other programs than temperkit and the checkout's scripts are passed over. */
export function commandProblems(line: string, page: string): string[] {
  const commands = wordsOf(line)
    .join('\0')
    .split(/\0(?:&&|\|\|?|;)\0/);
  return commands.flatMap((command) => {
    const [first, ...rest] = command.replace(/^(\w+=[^\0]*\0|npx\0)+/, '').split('\0');
    if (first === 'temperkit') return cliProblems(rest);
    const [verb = '', ...args] = rest.filter((word) => word !== '-s');
    if (first === 'npm' && verb === 'start') return cliProblems(['run', ...args]);
    return first === 'npm' && verb === 'run' ? scriptProblems(args, page) : [];
  });
}

/** Of a code span in the manual, where a flag or a setting may also stand alone, and a command without `temperkit`. */
export function spanProblems(span: string, page: string): string[] {
  const words = wordsOf(span);
  const [first = ''] = words;
  const flag = flagOf(first);
  if (flag) {
    const found = withSubcommands(program).map((command) => cliProblems(words, command));
    const isOurs = optionOf(withSubcommands(program), flag);
    if (found.some((problems) => problems.length === 0) || (!isOurs && namesFlag(['tools', 'examples'], flag)))
      return [];
    return ['no command or script takes this'];
  }
  if (program.commands.some((one) => one.name() === first) && words.some(flagOf)) return cliProblems(words);
  const [, key = '', section = ''] = /^((\w+)(?:\.[\w*-]+)+)(?:$|[:=])/.exec(span) ?? [];
  if (schema.properties?.[section] && !FILE_NAME.test(key)) return settingProblems(key);
  return commandProblems(span, page);
}
