/** What must be done to run a page's code blocks. Every block becomes a step, or the page is refused. */
import { posix } from 'node:path';
import type { Token } from 'marked';
import { tokensOf } from '../pages.ts';
import { commandsIn } from '../shell.ts';

export type Step =
  | { kind: 'write'; file: string; text: string }
  /** `output` is what the page shows them to print. */
  | { kind: 'run'; commands: string[]; output?: string }
  /** A part of a recipe, to dry-run over the starter's. */
  | { kind: 'fragment'; text: string };

interface Block {
  language: string;
  text: string;
  file?: string;
  /** A `text` block that follows with nothing between. */
  output?: string;
}

const FILE_LANGUAGES = ['ts', 'js', 'yaml', 'json', 'jsonl', 'csv', 'jinja', 'markdown', 'python', 'text'];
const NAMING_COMMENT = /^(?:#|\/\/) ([\w./-]+\.(?:ts|js|yaml|py))\n/;
/** It takes minutes, and .ci/run has it as a step of its own. */
export const LEFT_TO_CI = 'npm test';

function blockOf(token: Token, next: Token | undefined): Block[] {
  if (token.type !== 'code') return [];
  const [, language = token.lang ?? '', title] = /^(\w+) title="([\w./-]+)"$/.exec(token.lang ?? '') ?? [];
  const named = ['sh', 'text'].includes(language) ? undefined : NAMING_COMMENT.exec(token.text)?.[1];
  const output = next?.type === 'code' && next.lang === 'text' ? next.text : undefined;
  return [{ language, text: `${token.text}\n`, file: title ?? named, output }];
}

export function blocksOf(markdown: string): Block[] {
  const tokens = tokensOf(markdown).filter(({ type }) => type !== 'space');
  return tokens.flatMap((token, index) => blockOf(token, tokens[index + 1]));
}

/** By its own name, or by its folder's. */
function isNamedIn({ language, text, file: own }: Block, file: string): boolean {
  if (own === file || (language === 'text' && !own)) return false;
  const code = language === 'sh' ? commandsIn(text).join('\n') : text;
  const paths = (code.match(/[\w./-]+/g) ?? []).map((path) => posix.normalize(path).replace(/\/$/, ''));
  return paths.some((path) => [file, posix.basename(file)].includes(path) || file.startsWith(`${path}/`));
}

function fileSteps({ language, text }: Block, file: string, isUsed: boolean): Step[] {
  if (!FILE_LANGUAGES.includes(language)) throw new Error(`${file}: a file cannot be in the language "${language}".`);
  const write: Step = { kind: 'write', file, text };
  if (isUsed) return [write];
  if (language === 'yaml') return [write, { kind: 'run', commands: [`temperkit run ${file} --dry-run`] }];
  const isScript = ['ts', 'js'].includes(language) && !/^export /m.test(text);
  if (isScript) return [write, { kind: 'run', commands: [`tsx ${file}`] }];
  throw new Error(`Nothing uses ${file}. Add a command or a recipe that names it.`);
}

export function stepsOf(markdown: string): Step[] {
  const blocks = blocksOf(markdown);
  return blocks.flatMap((block, index): Step[] => {
    const { language, text, file, output } = block;
    if (file) {
      // An earlier command has not read this file, but an earlier file may name it for a later command.
      const users = blocks.filter((other, place) => place > index || other.file);
      const isUsed = users.some((other) => isNamedIn(other, file));
      return fileSteps(block, file, isUsed);
    }
    if (language === 'text') return [];
    if (language === 'yaml') return [{ kind: 'fragment', text }];
    if (language === 'ts' || language === 'js') return fileSteps(block, `block-${index + 1}.${language}`, false);
    if (language !== 'sh') {
      throw new Error(`Block ${index + 1} is in the language "${language}". Use sh, ts, js, yaml or text, or a title.`);
    }
    const commands = commandsIn(text).filter((command) => command.replace(/\s+#.*/, '') !== LEFT_TO_CI);
    return [{ kind: 'run', commands, output }];
  });
}
