/** The calendar, behind tools of uneven delay. They are timers, which run on during an update as a remote tool would. */
import { setTimeout as sleep } from 'node:timers/promises';
import { createRandom, deriveSeed, type Environment, type Random, randomNormal, type Tool } from '@temperkit/core';
import calendar from '../../examples/calendar/environment.ts';

const DELAY = { medianMs: 1000, sigma: 1.5, mostMs: 60_000 };

const delayed = (tool: Tool, random: Random): Tool => ({
  ...tool,
  async run(args, context) {
    const factor = Math.exp(DELAY.sigma * randomNormal(random));
    await sleep(Math.min(DELAY.mostMs, DELAY.medianMs * factor), undefined, context);
    return tool.run(args, context);
  },
});

/** A task's nth call takes as long in every run. */
export default function slowCalendar(): Environment {
  const streams = new Map<string, Random>();
  return {
    ...calendar,
    async open(task, context) {
      const world = await calendar.open?.(task, context);
      if (!world) throw new Error('the calendar has no world');
      const random = streams.get(task.id) ?? createRandom(deriveSeed('delay', task.id));
      streams.set(task.id, random);
      return { ...world, tools: world.tools.map((tool) => delayed(tool, random)) };
    },
  };
}
