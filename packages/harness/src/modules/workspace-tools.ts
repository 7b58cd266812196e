/** The operations that tool interfaces share, each under the names that an interface gives it. */
import type { Sandbox, Tool } from '@temperkit/core';
import { z } from 'zod';
import type { Limits } from '../limits.ts';
import { defineTool } from '../tool.ts';
import { readLines, replaceText, writeText } from '../workspace/files.ts';
import { findFiles, findText } from '../workspace/search.ts';
import { runCommand } from '../workspace/shell.ts';

export const FIELDS = {
  file: z.string().min(1).describe('Relative to the workspace.'),
  folder: z.string().optional().describe('A folder. By default the workspace.'),
  firstLine: z.int().optional().describe('The first line, counted from 1.'),
  lineCount: z.int().positive().optional().describe('How many lines.'),
  glob: z.string().optional().describe('Only files that fit this glob.'),
};

/**
 * A tool whose fields the model knows by other names: `names` maps ours to its. A field left out of `names` is not
 * offered, so it must be optional.
 */
function renamed<Shape extends Record<string, z.ZodType>>(
  name: string,
  description: string,
  shape: Shape,
  names: { [Field in keyof Shape]?: string },
  run: (args: z.output<z.ZodObject<Shape>>, context: { signal?: AbortSignal }) => Promise<string>,
): Tool {
  const offered = Object.entries(shape).flatMap(([ours, schema]) => {
    const theirs = names[ours];
    return theirs ? [{ ours, theirs, schema }] : [];
  });
  return defineTool({
    name,
    description,
    parameters: z.strictObject(Object.fromEntries(offered.map(({ theirs, schema }) => [theirs, schema]))),
    run(args, context) {
      const fields = Object.fromEntries(offered.map(({ ours, theirs }) => [ours, args[theirs]]));
      return run(fields as z.output<z.ZodObject<Shape>>, context);
    },
  });
}

export function shellTool(
  { sandbox, limits }: { sandbox: Sandbox; limits: Limits },
  name: string,
  { unit, hint = '', ...names }: { unit: 'seconds' | 'milliseconds'; hint?: string } & ShellNames,
): Tool {
  const shape = {
    command: z.string().min(1),
    directory: FIELDS.folder,
    timeout: z.number().positive().optional().describe(`In ${unit}.`),
    label: z.string().optional().describe('What the command is for, in a few words.'),
  };
  const description = `Runs a shell command, starting in the workspace, and returns its output. ${hint}`.trimEnd();
  return renamed(name, description, shape, { command: 'command', ...names }, (args, { signal }) => {
    const asked = args.timeout && Math.ceil(args.timeout * (unit === 'seconds' ? 1000 : 1));
    const timeoutMs = asked && Math.min(asked, limits.toolTimeoutMs);
    return runCommand(sandbox, args.command, { directory: args.directory, timeoutMs, signal });
  });
}

type ShellNames = { directory?: string; timeout?: string; label?: string };

export function readTool(sandbox: Sandbox, name: string, names: Record<'path' | 'first' | 'count', string>): Tool {
  const shape = { path: FIELDS.file, first: FIELDS.firstLine, count: FIELDS.lineCount };
  return renamed(name, 'Shows a text file, each line after its number and a tab.', shape, names, (args) =>
    readLines(sandbox, args.path, args.first, args.count),
  );
}

export function writeTool(sandbox: Sandbox, name: string, path: string): Tool {
  const shape = { path: FIELDS.file, content: z.string() };
  return renamed(name, 'Creates a file, or replaces all of it.', shape, { path, content: 'content' }, (args) =>
    writeText(sandbox, args.path, args.content),
  );
}

export function replaceTool(
  sandbox: Sandbox,
  name: string,
  names: { path: string; from: string; to: string; all?: string },
): Tool {
  const shape = {
    path: FIELDS.file,
    from: z.string().describe('The exact text to replace, without line numbers.'),
    to: z.string(),
    all: z.boolean().optional().describe('Replace every occurrence.'),
  };
  return renamed(name, 'Replaces a passage that occurs once in a file.', shape, names, ({ path, ...edit }) =>
    replaceText(sandbox, path, edit),
  );
}

/** Claude Code and Kimi Code agree on these two. */
export function globAndGrep(sandbox: Sandbox): Tool[] {
  return [
    defineTool({
      name: 'Glob',
      description: 'Lists the files that fit a glob, such as src/**/*.js.',
      parameters: z.strictObject({ pattern: z.string().min(1), path: FIELDS.folder }),
      run: ({ pattern, path }) => findFiles(sandbox, pattern, path),
    }),
    defineTool({
      name: 'Grep',
      description: 'Searches files for a regular expression. Gives their names, or in content mode the lines.',
      parameters: z.strictObject({
        pattern: z.string().min(1),
        path: FIELDS.folder,
        glob: FIELDS.glob,
        output_mode: z.enum(['files_with_matches', 'content']).optional(),
        '-i': z.boolean().optional().describe('Ignore case.'),
      }),
      run: ({ output_mode, '-i': ignoreCase, ...search }, { signal }) =>
        findText(sandbox, { ...search, ignoreCase, namesOnly: output_mode !== 'content', signal }),
    }),
  ];
}
