import type { BudgetScope } from '@temperkit/budget-control';
import { createRandom, deriveSeed, type Environment, type Tool } from '@temperkit/core';
import {
  createHarnessPool,
  type HarnessConfig,
  type HarnessPool,
  type Limits,
  type Modules,
  type Skill,
} from '@temperkit/harness';

/** A combination of harness modules, or the name of an external agent. */
export type Harness = HarnessConfig | { external: string };

/** An unmodified agent, as a shell command. */
export interface ExternalAgent {
  command: string;
  mounts?: Record<string, string>;
  /** Of the groups. By default that of one more combination. */
  share?: number;
  timeoutMs?: number;
}

/** How a domain's attempts run, where they are more than one plain reply. */
export interface Agent {
  environment: Environment;
  /** Absent where tools are only declared: the attempt is then one message, with no harness. */
  pool: HarnessPool | undefined;
  /** They are drawn beside the pool's combinations, and are told that the model reads `contextLength` tokens. */
  external?: { agents: Record<string, ExternalAgent>; contextLength: number };
  /** What every harness of the domain gets, whichever combination is drawn. */
  equipment: { modules?: Partial<Modules>; skills?: Skill[]; tools?: Tool[]; limits?: Partial<Limits> };
}

/** A kind of task: how it is attempted, and how it is graded. */
export interface Domain {
  name: string;
  /** Without one every reward is `null`. */
  environment: Environment | undefined;
  /** Absent where an attempt is one plain reply. */
  agent: Agent | undefined;
  /** Which tokens an attempt's `used` counts. */
  budgeted: BudgetScope;
  /** What a message calls its grader. */
  grader: string;
  /** Whether workers return its groups ungraded, as when the run counts a judge's costs. */
  isGradedLocally?: boolean;
  outages: {
    /** Is called with the reason why an attempt was lost. */
    note(reason: string): void;
    latest?: string;
  };
}

const MOST_WARNINGS = 3;

export const hasAgent = ({ open, tools, declaredTools, instructions }: Environment): boolean =>
  Boolean(open ?? tools ?? declaredTools ?? instructions);

export interface DomainOptions extends Partial<Omit<Domain, 'outages'>> {
  /** Is called with the first few different outages. */
  warn?(message: string): void;
}

/** An environment with tools or a world is attempted under the default harnesses, unless `agent` says otherwise. */
export function createDomain({ name = 'default', environment, warn, ...rest }: DomainOptions = {}): Domain {
  const told = new Set<string>();
  const outages: Domain['outages'] = {
    note(reason) {
      outages.latest = reason;
      if (told.has(reason) || told.size >= MOST_WARNINGS) return;
      told.add(reason);
      warn?.(`domains.${name}: an attempt met an outage, so it is neither graded nor trained on: ${reason}`);
    },
  };
  const agent =
    environment && hasAgent(environment)
      ? { environment, pool: environment.declaredTools ? undefined : createHarnessPool({ seed: 0 }), equipment: {} }
      : undefined;
  return { name, environment, agent, budgeted: 'output', grader: 'the environment', outages, ...rest };
}

/** A group's harness. It depends on the seed and the key alone. */
export function drawHarness(agent: Agent | undefined, seed: number, key: string | number): Harness | undefined {
  const commands = Object.entries(agent?.external?.agents ?? {});
  const evenShare = 1 / (commands.length + (agent?.pool?.training.length ?? 0));
  let rest = createRandom(deriveSeed(seed, 'external', key))();
  for (const [external, { share = evenShare }] of commands) {
    rest -= share;
    if (rest < 0) return { external };
  }
  return agent?.pool?.draw(seed, key);
}
