import { InputError } from '@temperkit/core';
import { CONTEXT_STRATEGIES } from './modules/context.ts';
import { NAMES, RESULTS } from './modules/dialects.ts';
import { MEMORIES } from './modules/memory.ts';
import { PROMPTS } from './modules/prompts.ts';
import { SKILL_STYLES } from './modules/skills.ts';
import { SUBAGENT_STYLES } from './modules/subagents.ts';
import { TOOL_INTERFACES } from './modules/tools.ts';
import type { Modules } from './modules/types.ts';

export const MODULE_KINDS = ['tools', 'prompt', 'context', 'skills', 'memory', 'subagents'] as const;
export type ModuleKind = (typeof MODULE_KINDS)[number];

/** These change what the task's own tools look like, so they are `plain` and not drawn unless they are named. */
export const DIALECT_KINDS = ['names', 'results'] as const;
export const ALL_KINDS = [...MODULE_KINDS, ...DIALECT_KINDS] as const;

/** One combination: the name of a variant for each kind of module. */
export type HarnessConfig = Readonly<Record<ModuleKind, string> & { names?: string; results?: string }>;

/** A preset's name, or some of a combination. */
export type HarnessChoice = string | Partial<HarnessConfig>;

export const MODULES: Modules = {
  tools: TOOL_INTERFACES,
  prompt: PROMPTS,
  context: CONTEXT_STRATEGIES,
  skills: SKILL_STYLES,
  memory: MEMORIES,
  subagents: SUBAGENT_STYLES,
  names: NAMES,
  results: RESULTS,
};

const product = (name: string, rest: Omit<HarnessConfig, 'tools' | 'prompt'>): HarnessConfig => ({
  tools: name,
  prompt: name,
  ...rest,
});

export const PRESETS = {
  minimal: { tools: 'shell', prompt: 'brief', context: 'keep', skills: 'inline', memory: 'none', subagents: 'none' },
  'kimi-code': product('kimi-code', { context: 'summarize', skills: 'tool', memory: 'agents-md', subagents: 'agent' }),
  'claude-code': product('claude-code', { context: 'elide', skills: 'tool', memory: 'claude-md', subagents: 'agent' }),
  codex: product('codex', { context: 'summarize', skills: 'files', memory: 'agents-md', subagents: 'fork' }),
  openclaw: product('openclaw', { context: 'elide', skills: 'files', memory: 'search', subagents: 'session' }),
  hermes: product('hermes', { context: 'summarize', skills: 'view', memory: 'notes', subagents: 'delegate' }),
} as const satisfies Record<string, HarnessConfig>;

/** Looks a name up among a table's own entries. */
export function pick<T>(table: Readonly<Record<string, T>>, name: string, what: string): T {
  const found = Object.hasOwn(table, name) ? table[name] : undefined;
  if (found !== undefined) return found;
  throw new InputError(`There is no ${what} named "${name}". Use one of: ${Object.keys(table).join(', ')}.`);
}

export function withBuiltIns(own: Partial<Modules> = {}): Modules {
  return {
    tools: { ...MODULES.tools, ...own.tools },
    prompt: { ...MODULES.prompt, ...own.prompt },
    context: { ...MODULES.context, ...own.context },
    skills: { ...MODULES.skills, ...own.skills },
    memory: { ...MODULES.memory, ...own.memory },
    subagents: { ...MODULES.subagents, ...own.subagents },
    names: { ...MODULES.names, ...own.names },
    results: { ...MODULES.results, ...own.results },
  };
}

/** The variants that a choice names, each checked. */
export function readChoice(choice: HarnessChoice, modules: Modules): Partial<HarnessConfig> {
  if (typeof choice === 'string') return pick<HarnessConfig>(PRESETS, choice, 'preset');
  const named = Object.entries(choice).filter(([, name]) => name !== undefined);
  for (const [kind, name] of named) {
    pick(pick<Readonly<Record<string, unknown>>>({ ...modules }, kind, 'kind of module'), name, `${kind} module`);
  }
  return Object.fromEntries(named);
}

export function resolveConfig(choice: HarnessChoice, modules: Modules): HarnessConfig {
  return { ...PRESETS.minimal, ...readChoice(choice, modules) };
}

export function fits(config: HarnessConfig, pattern: Partial<HarnessConfig>): boolean {
  return ALL_KINDS.every((kind) => pattern[kind] === undefined || pattern[kind] === (config[kind] ?? 'plain'));
}

export const dialectOf = ({ names = 'plain', results = 'plain' }: Partial<HarnessConfig>, modules: Modules) => ({
  rename: pick(modules.names, names, 'names module'),
  results: pick(modules.results, results, 'results module'),
});
