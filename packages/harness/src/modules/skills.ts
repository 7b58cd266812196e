import { InputError, type Sandbox } from '@temperkit/core';
import { stringify } from 'yaml';
import { z } from 'zod';
import type { Skill } from '../skill-folders.ts';
import { fenced, paragraphs } from '../text.ts';
import { defineTool } from '../tool.ts';
import { decodeText } from '../workspace/files.ts';
import type { ExtensionModule, ModuleContext, Modules, ModuleTool } from './types.ts';

const folderOf = ({ name }: Skill): string => `.agents/skills/${name}`;
const pathsOf = ({ files = {} }: Skill): string[] => Object.keys(files);
const entryOf = ({ name, description }: Skill): string => `- ${name}: ${description.replace(/\s+/g, ' ')}`;

async function copyFiles(sandbox: Sandbox | undefined, skills: readonly Skill[]): Promise<void> {
  for (const skill of skills) {
    for (const [path, contents] of Object.entries(skill.files ?? {})) {
      await sandbox?.writeFile(`${folderOf(skill)}/${path}`, contents);
    }
  }
}

function whereFilesAre(sandbox: Sandbox | undefined, skill: Skill): string | undefined {
  if (pathsOf(skill).length === 0) return undefined;
  return `Its files${sandbox ? `, in ${folderOf(skill)}` : ''}: ${JSON.stringify(pathsOf(skill))}`;
}

function find(skills: readonly Skill[], name: string): Skill {
  const skill = skills.find((candidate) => candidate.name === name);
  if (skill) return skill;
  throw new InputError(`There is no skill named "${name}". Use one of: ${skills.map((s) => s.name).join(', ')}.`);
}

function open({ sandbox, skills }: ModuleContext, name: string): string {
  const skill = find(skills, name);
  return paragraphs(skill.instructions, whereFilesAre(sandbox, skill));
}

/** The prompt lists the skills, and a tool opens one. */
function onDemand(toolFor: (context: ModuleContext) => ModuleTool): ExtensionModule {
  return (context) => {
    const tool = toolFor(context);
    return {
      tools: [tool],
      async prepare() {
        await copyFiles(context.sandbox, context.skills);
        const lead = `# Skills\nWhen one of these fits the task, open it with ${tool.spec.function.name} and follow it.`;
        return [lead, ...context.skills.map(entryOf)].join('\n');
      },
    };
  };
}

const inline: ExtensionModule = ({ sandbox, skills }) => ({
  async prepare() {
    await copyFiles(sandbox, skills);
    const texts = skills.map((s) => paragraphs(entryOf(s), fenced(s.instructions), whereFilesAre(sandbox, s)));
    return paragraphs('# Skills\nWhen one of these fits the task, follow it.', ...texts);
  },
});

const files: ExtensionModule = (context) => {
  const { sandbox, skills } = context;
  if (!sandbox) return inline(context);
  return {
    async prepare() {
      await copyFiles(sandbox, skills);
      for (const skill of skills) {
        const header = stringify({ name: skill.name, description: skill.description });
        await sandbox.writeFile(`${folderOf(skill)}/SKILL.md`, `---\n${header}---\n\n${skill.instructions}\n`);
      }
      const entries = skills.map((skill) => `${entryOf(skill)} (${folderOf(skill)}/SKILL.md)`);
      return ['# Skills\nWhen one of these fits the task, read its file and follow it.', ...entries].join('\n');
    },
  };
};

export const SKILL_STYLES = {
  inline,
  files,
  tool: onDemand((context) =>
    defineTool({
      name: 'Skill',
      description: "Loads a skill's instructions.",
      parameters: z.strictObject({ skill: z.string() }),
      run: ({ skill }) => open(context, skill),
    }),
  ),
  view: onDemand((context) =>
    defineTool({
      name: 'skill_view',
      description: "Shows a skill's instructions, or one of its files.",
      parameters: z.strictObject({ name: z.string(), file_path: z.string().optional() }),
      run({ name, file_path: path }) {
        if (!path) return open(context, name);
        const skill = find(context.skills, name);
        const contents = new Map(Object.entries(skill.files ?? {})).get(path);
        if (contents !== undefined) return decodeText(contents) ?? `${path} is not text.`;
        throw new InputError(`${name} has no file "${path}". Its files: ${JSON.stringify(pathsOf(skill))}`);
      },
    }),
  ),
} satisfies Modules['skills'];
