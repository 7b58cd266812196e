import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, join, resolve, sep } from 'node:path';
import { InputError, messageOf, parseInput } from '@temperkit/core';
import { readText } from '@temperkit/data';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';

export interface Skill {
  name: string;
  /** When to use it. The model sees this before it opens the skill. */
  description: string;
  instructions: string;
  /** Scripts and references, by their path in the skill's folder. */
  files?: Readonly<Record<string, string | Uint8Array>>;
}

const SKILL_FILE = 'SKILL.md';
const FIX = 'Begin it with "name:" and "description:" lines between two "---" lines.';

const headerSchema = z.object({
  name: z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N} _.-]*$/u, 'expected letters, digits and hyphens'),
  description: z.string().trim().min(1),
});

function readHeader(file: string, header: string): object {
  try {
    return { ...parseYaml(header, { schema: 'failsafe', logLevel: 'error' }) };
  } catch (error) {
    const cause = messageOf(error).split('\n')[0];
    throw new InputError(`${file}: its header is not YAML (${cause}). Put quotes round a value that has a colon.`);
  }
}

/** Links are followed only within the folder, so that a skill cannot carry a host's other files into a sandbox. */
async function supportingFiles(folder: string, inside = ''): Promise<[string, Uint8Array][]> {
  const files: [string, Uint8Array][] = [];
  for (const entry of await readdir(join(folder, inside), { withFileTypes: true })) {
    const path = inside + entry.name;
    if (entry.name.startsWith('.') || entry.name === 'node_modules' || path === SKILL_FILE) continue;
    if (entry.isDirectory()) {
      files.push(...(await supportingFiles(folder, `${path}/`)));
      continue;
    }
    const target = await realpath(join(folder, path)).catch(() => '');
    if (target.startsWith(folder + sep) && (await stat(target)).isFile()) files.push([path, await readFile(target)]);
  }
  return files.sort(([a], [b]) => (a < b ? -1 : 1));
}

async function readSkill(folder: string): Promise<Skill> {
  const file = join(folder, SKILL_FILE);
  const text = await readText(file);
  const [, header, body = ''] = /^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)(.*)/s.exec(text) ?? [];
  if (header === undefined) throw new InputError(`${file}: it has no header. ${FIX}`);
  const fields = parseInput(headerSchema, { name: basename(resolve(folder)), ...readHeader(file, header) }, file, FIX);
  const files = Object.fromEntries(await supportingFiles(await realpath(folder)));
  return { ...fields, instructions: body.trim(), files };
}

/** Reads the skill in a folder, or else the skills in its subfolders, in order of folder name. */
export async function loadSkills(directory: string): Promise<Skill[]> {
  const names = await readdir(directory).catch((error: unknown) => {
    throw new InputError(`${directory}: cannot be listed (${messageOf(error)}). Give a folder of skills.`);
  });
  if (names.includes(SKILL_FILE)) return [await readSkill(directory)];
  const skills: Skill[] = [];
  for (const name of names.sort()) {
    const found = await stat(join(directory, name, SKILL_FILE)).catch(() => undefined);
    if (found) skills.push(await readSkill(join(directory, name)));
  }
  if (skills.length > 0) return skills;
  throw new InputError(`${directory}: no ${SKILL_FILE} in it or its subfolders. Give each skill a folder with one.`);
}
