import { InputError, type Sandbox, type Tool } from '@temperkit/core';
import { z } from 'zod';
import { defineTool } from '../tool.ts';
import { replaceText } from '../workspace/files.ts';
import { applyPatch } from '../workspace/patch.ts';
import { PATCH_GUIDE } from '../workspace/patch-format.ts';
import { findFiles, findText } from '../workspace/search.ts';
import type { Modules } from './types.ts';
import { FIELDS, globAndGrep, readTool, replaceTool, shellTool, writeTool } from './workspace-tools.ts';

const STRING_EDIT = { from: 'old_string', to: 'new_string', all: 'replace_all' };
const PAGED = { first: 'offset', count: 'limit' };

const codexPatch = (sandbox: Sandbox): Tool =>
  defineTool({
    name: 'apply_patch',
    description: `Adds, changes, moves and deletes files. ${PATCH_GUIDE}`,
    parameters: z.strictObject({ input: z.string().describe('The whole patch.') }),
    run: ({ input }, { signal }) => applyPatch(sandbox, input, signal),
  });

const hermesPatch = (sandbox: Sandbox): Tool =>
  defineTool({
    name: 'patch',
    description: `Replaces a passage that occurs once in a file, or in patch mode applies a patch. ${PATCH_GUIDE}`,
    parameters: z.strictObject({
      mode: z.enum(['replace', 'patch']).default('replace'),
      path: FIELDS.file.optional(),
      old_string: z.string().optional(),
      new_string: z.string().optional(),
      replace_all: z.boolean().optional(),
      patch: z.string().optional(),
    }),
    run({ mode, path, old_string: from, new_string: to, replace_all: all, patch }, { signal }) {
      if (mode === 'patch' && patch !== undefined) return applyPatch(sandbox, patch, signal);
      if (mode === 'patch' || path === undefined || from === undefined || to === undefined) {
        throw new InputError('Mode "replace" needs path, old_string and new_string. Mode "patch" needs patch.');
      }
      return replaceText(sandbox, path, { from, to, all });
    },
  });

const hermesSearch = (sandbox: Sandbox): Tool =>
  defineTool({
    name: 'search_files',
    description: 'Finds lines by a regular expression, or with the target "files" finds file names by a glob.',
    parameters: z.strictObject({
      pattern: z.string().min(1),
      target: z.enum(['content', 'files']).default('content'),
      path: FIELDS.folder,
      file_glob: FIELDS.glob,
    }),
    run: ({ pattern, target, path, file_glob: glob }, { signal }) =>
      target === 'files' ? findFiles(sandbox, pattern, path) : findText(sandbox, { pattern, path, glob, signal }),
  });

export const TOOL_INTERFACES = {
  'kimi-code': ({ sandbox, limits }) => [
    shellTool({ sandbox, limits }, 'Bash', { directory: 'cwd', timeout: 'timeout', unit: 'milliseconds' }),
    readTool(sandbox, 'Read', { path: 'path', first: 'line_offset', count: 'n_lines' }),
    writeTool(sandbox, 'Write', 'path'),
    replaceTool(sandbox, 'Edit', { path: 'path', ...STRING_EDIT }),
    ...globAndGrep(sandbox),
  ],
  'claude-code': ({ sandbox, limits }) => [
    shellTool({ sandbox, limits }, 'Bash', { timeout: 'timeout', label: 'description', unit: 'milliseconds' }),
    readTool(sandbox, 'Read', { path: 'file_path', ...PAGED }),
    writeTool(sandbox, 'Write', 'file_path'),
    replaceTool(sandbox, 'Edit', { path: 'file_path', ...STRING_EDIT }),
    ...globAndGrep(sandbox),
  ],
  codex: (context) => [
    shellTool(context, 'shell_command', { directory: 'workdir', timeout: 'timeout_ms', unit: 'milliseconds' }),
    codexPatch(context.sandbox),
  ],
  openclaw: ({ sandbox, limits }) => [
    shellTool({ sandbox, limits }, 'exec', { directory: 'workdir', timeout: 'timeout', unit: 'seconds' }),
    readTool(sandbox, 'read', { path: 'path', ...PAGED }),
    writeTool(sandbox, 'write', 'path'),
    replaceTool(sandbox, 'edit', { path: 'path', from: 'oldText', to: 'newText' }),
  ],
  hermes: ({ sandbox, limits }) => [
    shellTool({ sandbox, limits }, 'terminal', { directory: 'workdir', timeout: 'timeout', unit: 'seconds' }),
    readTool(sandbox, 'read_file', { path: 'path', ...PAGED }),
    writeTool(sandbox, 'write_file', 'path'),
    hermesPatch(sandbox),
    hermesSearch(sandbox),
  ],
  shell: (context) => [
    shellTool(context, 'bash', {
      unit: 'seconds',
      hint: "Read files with cat, write them with cat > file <<'EOF', and change them with sed -i.",
    }),
  ],
} satisfies Modules['tools'];
