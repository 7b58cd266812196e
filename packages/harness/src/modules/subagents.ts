import { z } from 'zod';
import { paragraphs } from '../text.ts';
import { defineTool } from '../tool.ts';
import type { Modules } from './types.ts';

const HANDS_OVER = 'Hands a task to a subagent with your other tools, waits, and returns its report.';
const STARTS_FRESH = `${HANDS_OVER} It sees nothing of this conversation, so tell it all that it needs.`;
const brief = z.string().min(1);
const label = z.string().optional().describe('The task in a few words.');

export const SUBAGENT_STYLES = {
  none: {},
  agent: {
    tool: defineTool({
      name: 'Agent',
      description: STARTS_FRESH,
      parameters: z.strictObject({ description: label, prompt: brief }),
      run: ({ prompt }) => prompt,
    }),
  },
  fork: {
    inherits: true,
    tool: defineTool({
      name: 'spawn_agent',
      description: `${HANDS_OVER} It starts with a copy of this conversation.`,
      parameters: z.strictObject({ message: brief }),
      run: ({ message }) => message,
    }),
  },
  session: {
    tool: defineTool({
      name: 'sessions_spawn',
      description: STARTS_FRESH,
      parameters: z.strictObject({ task: brief, label }),
      run: ({ task }) => task,
    }),
  },
  delegate: {
    tool: defineTool({
      name: 'delegate_task',
      description: STARTS_FRESH,
      parameters: z.strictObject({ goal: brief, context: z.string().optional().describe('Facts that it will need.') }),
      run: ({ goal, context }) => paragraphs(goal, context),
    }),
  },
} satisfies Modules['subagents'];
