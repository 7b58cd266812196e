import type { ChatFormat } from '@temperkit/chat';
import { deriveSeed, type Environment, InputError } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import {
  ALL_KINDS,
  createHarnessPool,
  type HarnessPool,
  type Limits,
  loadSkills,
  type Modules,
} from '@temperkit/harness';
import type { Agent } from '@temperkit/rollouts';
import { z } from 'zod';
import type { DomainSettings } from '../settings/common.ts';
import { contentOf, importUserModule } from '../settings/user-module.ts';
import { connectServers, type Defer } from './mcp-servers.ts';

/** `settings` has, by key of the domain, all that decides what an attempt meets. */
export type RecipeAgent = Agent & { settings: Record<string, unknown> };

export interface AgentContext {
  format: ChatFormat;
  seed: number;
  contextLength: number;
  signal: AbortSignal | undefined;
  defer: Defer;
}

/** At about three characters a token, history is shortened at half of the context, and a result is an eighth. */
function limitsFor(contextLength: number): Partial<Limits> {
  const historyChars = Math.min(64_000, Math.ceil(1.5 * contextLength));
  return { historyChars, resultChars: Math.ceil(historyChars / 4) };
}

const USUAL_TURNS = 4;

/** What a plan takes an attempt's turns to be. Only a run can tell. */
export const assumedTurns = (agent: Agent | undefined): number =>
  agent?.pool ? Math.min(USUAL_TURNS, agent.equipment.limits?.turns ?? USUAL_TURNS) : 1;

const modulesSchema = z.partialRecord(z.enum(ALL_KINDS), z.record(z.string(), z.unknown()));

async function loadModules(file: string): Promise<Partial<Modules>> {
  const { default: modules } = await importUserModule(file);
  if (modulesSchema.safeParse(modules).success) return modules as Partial<Modules>;
  throw new InputError(
    `${file} exports no modules. Its default export holds variants by kind (${ALL_KINDS.join(', ')}) and name, ` +
      "such as { prompt: { terse: () => 'Be terse.' } }.",
  );
}

function poolOf(key: string, { harness }: DomainSettings, seed: number, modules: Partial<Modules>): HarnessPool {
  try {
    return createHarnessPool({ seed, from: harness?.from, holdOut: harness?.holdOut, modules });
  } catch (cause) {
    throw InputError.is(cause) ? new InputError(`${key}: ${cause.message}`, { cause }) : cause;
  }
}

export async function loadAgent(
  name: string,
  settings: DomainSettings,
  environment: Environment,
  context: AgentContext,
): Promise<RecipeAgent> {
  const key = `domains.${name}.harness`;
  const { from, holdOut, modules: file, skills: folder, mcp, external, limits: given } = settings.harness ?? {};
  const limits = { ...limitsFor(context.contextLength), ...given };
  if (environment.declaredTools && (from ?? holdOut ?? file ?? folder ?? mcp ?? settings.sandbox)) {
    throw new InputError(
      `domains.${name}: an attempt in ${settings.environment} is one message, and no tool runs. Remove harness and sandbox.`,
    );
  }
  const modules = file ? await loadModules(file) : {};
  const pool = environment.declaredTools ? undefined : poolOf(key, settings, deriveSeed(context.seed, name), modules);
  const skills = folder ? await loadSkills(folder) : [];
  const tools = await connectServers(`${key}.mcp`, mcp ?? {}, context, context.format.locateImages !== undefined);
  return {
    environment,
    pool,
    external: external && { agents: external, contextLength: context.contextLength },
    equipment: { modules, skills, tools, limits },
    settings: {
      sandbox: settings.sandbox,
      'harness.from': from,
      'harness.holdOut': holdOut,
      // Where a mount lies on this machine is no part of what an attempt meets.
      'harness.external':
        external &&
        Object.entries(external).map(([id, own]) => ({ id, ...own, mounts: Object.keys(own.mounts ?? {}) })),
      'harness.limits': limits,
      'harness.modules': file && (await contentOf(file)),
      'harness.skills': folder && { content: digest(skills) },
      'harness.mcp': mcp && { content: digest(tools.map(({ spec }) => spec)) },
    },
  };
}
