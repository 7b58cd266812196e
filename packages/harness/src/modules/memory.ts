import { at, InputError, type Sandbox } from '@temperkit/core';
import { z } from 'zod';
import { clip, fenced, linesOf, paragraphs } from '../text.ts';
import { defineTool } from '../tool.ts';
import { readText } from '../workspace/files.ts';
import type { ExtensionModule, Modules, ModuleToolContext } from './types.ts';
import { readTool } from './workspace-tools.ts';

const MAX_NOTE_CHARS = 2200;
const MAX_RECALLED = 10;

/** A stray byte in a file that nobody asked to read must not end the attempt, so decoding is lenient. */
async function quoteFiles(sandbox: Sandbox, names: readonly string[], maxChars: number): Promise<string> {
  const present = await sandbox.listFiles();
  const sections: string[] = [];
  for (const name of names.filter((candidate) => present.includes(candidate))) {
    const text = new TextDecoder().decode(await sandbox.readFile(name));
    sections.push(`# ${name}, from the workspace\n${fenced(clip(text, maxChars))}`);
  }
  return paragraphs(...sections);
}

const projectFile =
  (name: string): ExtensionModule =>
  ({ sandbox, limits }) =>
    sandbox ? { prepare: () => quoteFiles(sandbox, [name], limits.resultChars) } : {};

/** Lines of the memory files, those with most of the query's words first. */
async function recall(sandbox: Sandbox, query: string): Promise<string> {
  const words = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu))];
  const hits: { score: number; text: string }[] = [];
  for (const file of (await sandbox.listFiles()).filter((path) => /^(MEMORY|memory\/.*)\.md$/.test(path))) {
    for (const [index, line] of linesOf(await readText(sandbox, file)).entries()) {
      const score = words.filter((word) => line.toLowerCase().includes(word)).length;
      if (score > 0) hits.push({ score, text: `${file}:${index + 1}:${line}` });
    }
  }
  const best = hits.sort((a, b) => b.score - a.score).slice(0, MAX_RECALLED);
  return best.map(({ text }) => text).join('\n') || 'No matches.';
}

const search: ExtensionModule = ({ sandbox, limits }) => {
  if (!sandbox) return {};
  return {
    tools: [
      defineTool({
        name: 'memory_search',
        description: 'Finds lines in MEMORY.md and memory/*.md by keywords.',
        parameters: z.strictObject({ query: z.string().min(1) }),
        run: ({ query }) => recall(sandbox, query),
      }),
      readTool(sandbox, 'memory_get', { path: 'path', first: 'from', count: 'lines' }),
    ],
    prepare: async () =>
      paragraphs(
        '# Memory\nFor earlier work, people or preferences, try memory_search first. To remember something, add it to MEMORY.md.',
        await quoteFiles(sandbox, ['AGENTS.md', 'SOUL.md', 'USER.md'], limits.resultChars),
      ),
  };
};

function indexOfNote(notes: readonly string[], part: string | undefined): number {
  const found = notes.filter((note) => part && note.includes(part));
  if (found.length === 1) return notes.indexOf(at(found, 0));
  throw new InputError(`old_text must be part of exactly one note, not ${found.length}: ${JSON.stringify(notes)}`);
}

const notes: ExtensionModule = () => ({
  tools: [
    defineTool({
      name: 'memory',
      description: `Keeps short notes for later sessions, ${MAX_NOTE_CHARS} characters in all.`,
      parameters: z.strictObject({
        action: z.enum(['add', 'replace', 'remove']),
        content: z.string().optional().describe('The note to add, or to put in place of the old one.'),
        old_text: z.string().optional().describe('Part of the note to replace or remove.'),
      }),
      run({ action, content, old_text }, { notes }: ModuleToolContext) {
        if (action !== 'remove' && !content) throw new InputError(`"${action}" needs content.`);
        const index = action === 'add' ? notes.length : indexOfNote(notes, old_text);
        const next = [...new Set(notes.toSpliced(index, 1, ...(content && action !== 'remove' ? [content] : [])))];
        const size = next.join('').length;
        if (size > MAX_NOTE_CHARS && action !== 'remove') {
          throw new InputError(`That makes ${size} of ${MAX_NOTE_CHARS} characters. Shorten it, or remove a note.`);
        }
        notes.splice(0, notes.length, ...next);
        return next;
      },
    }),
  ],
  prepare: async (attempt) =>
    paragraphs('# Memory\nSave lasting facts with the memory tool.', ...attempt.notes.map(fenced)),
});

export const MEMORIES = {
  none: () => ({}),
  'agents-md': projectFile('AGENTS.md'),
  'claude-md': projectFile('CLAUDE.md'),
  search,
  notes,
} satisfies Modules['memory'];
