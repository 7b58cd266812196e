import { type ChatModel, type ChatRequest, InputError, type Message, type Sandbox, type Tool } from '@temperkit/core';
import { dialectOf, type HarnessChoice, type HarnessConfig, pick, resolveConfig, withBuiltIns } from './config.ts';
import { type Limits, resolveLimits } from './limits.ts';
import type { ContextModule, Modules, ModuleTool, ResultsModule, SubagentsModule } from './modules/types.ts';
import type { Skill } from './skill-folders.ts';
import { paragraphs } from './text.ts';

export interface HarnessOptions {
  model: ChatModel;
  /** A preset's name, or variants by kind. Whatever is left out comes from the preset `minimal`. */
  config?: HarnessChoice;
  /** Without one there are no file or shell tools. The caller saves and closes it. */
  sandbox?: Sandbox;
  /** The task's own tools. One with the name of a module's tool takes its place. */
  tools?: readonly Tool[];
  skills?: readonly Skill[];
  limits?: Partial<Limits>;
  /** Sent with every turn. */
  sampling?: Pick<ChatRequest, 'effort' | 'temperature' | 'topP'>;
  /** Further variants, which `config` can then name. */
  modules?: Partial<Modules>;
}

/** The chosen modules, put together. It holds nothing that changes during an attempt. */
export interface Agent extends Pick<HarnessOptions, 'model' | 'sampling'> {
  config: HarnessConfig;
  limits: Limits;
  context: ContextModule;
  subagents: SubagentsModule;
  results: ResultsModule;
  tools: ReadonlyMap<string, ModuleTool>;
  /** All but the tool that starts a subagent. */
  subagentTools: ReadonlyMap<string, ModuleTool>;
  prepare(notes: readonly string[]): Promise<string>;
}

const nameOf = ({ spec }: ModuleTool): string => spec.function.name;
const byName = (tools: readonly ModuleTool[]) => new Map(tools.map((tool) => [nameOf(tool), tool]));

const renamed = (tool: Tool, name: string): Tool => ({
  spec: { ...tool.spec, function: { ...tool.spec.function, name } },
  run: (args, context) => tool.run(args, context),
});

function checkDistinct(names: readonly string[], what: string): void {
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated !== undefined) throw new InputError(`Two ${what} are named "${repeated}". Rename one of them.`);
}

export function assembleAgent(options: HarnessOptions): Agent {
  const { model, sampling, sandbox, tools: given = [], skills = [] } = options;
  checkDistinct(
    skills.map(({ name }) => name),
    'skills',
  );
  const modules = withBuiltIns(options.modules);
  const config = resolveConfig(options.config ?? {}, modules);
  const limits = resolveLimits(options.limits);
  const { rename, results } = dialectOf(config, modules);
  const own = given.map((tool) => renamed(tool, rename(nameOf(tool))));
  checkDistinct(own.map(nameOf), 'tools');

  const context = { sandbox, skills, limits };
  const extensions = [pick(modules.memory, config.memory, 'memory module')(context)];
  if (skills.length > 0) extensions.push(pick(modules.skills, config.skills, 'skills module')(context));
  const subagents = pick(modules.subagents, config.subagents, 'subagents module');
  const shared = [
    ...(sandbox ? pick(modules.tools, config.tools, 'tools module')({ sandbox, limits }) : []),
    ...extensions.flatMap(({ tools = [] }) => tools),
    // Last, so that they win: a clash must not fail a run only in the groups that draw it.
    ...own,
  ];
  const subagentTools = byName(shared);
  const { tool: delegation } = subagents;
  const tools = delegation && !subagentTools.has(nameOf(delegation)) ? byName([...shared, delegation]) : subagentTools;

  const prepare = async (notes: readonly string[]): Promise<string> => {
    const specs = [...subagentTools.values()].map(({ spec }) => spec);
    const sections = [pick(modules.prompt, config.prompt, 'prompt module')({ tools: specs, hasWorkspace: !!sandbox })];
    for (const extension of extensions) sections.push((await extension.prepare?.({ notes })) ?? '');
    return paragraphs(...sections);
  };
  const strategy = pick(modules.context, config.context, 'context module');
  return { model, sampling, config, limits, context: strategy, subagents, results, tools, subagentTools, prepare };
}

/** Puts text round the messages' own system prompt. Many chat templates allow only one. */
export function withSystem(messages: readonly Message[], before: string, after = ''): Message[] {
  const own = messages[0]?.role === 'system' ? messages[0] : undefined;
  const content = paragraphs(before, own?.content, after);
  return content ? [{ ...own, role: 'system', content }, ...messages.slice(own ? 1 : 0)] : [...messages];
}
