import type { Task } from '@temperkit/core';
import { defineEnvironment } from '@temperkit/environments';
import { z } from 'zod';
import {
  apply,
  areEqual,
  type Event,
  eventOf,
  eventSchema,
  fieldsSchema,
  MOST_RESULTS,
  momentSchema,
  search,
  updateSchema,
  type Write,
  writeSchema,
} from './calendar.ts';
import { clock, minutesOf, weekdayOf } from './time.ts';

const columnsSchema = z.object({
  events: z.array(eventSchema),
  directory: z.array(z.string()),
  /** Those that the request calls for. */
  writes: z.array(writeSchema),
  /** What the answer to a question must hold. */
  mentions: z.array(z.string()).default([]),
});
export type Columns = z.input<typeof columnsSchema>;

const columnsOf = (task: Task) => columnsSchema.parse(task.metadata);

export const messagesOf = (today: string, request: string) => [
  { role: 'system', content: `Today's date is ${weekdayOf(today)}, ${today}.` } as const,
  { role: 'user', content: request } as const,
];

const LETTERS = 'ABCDE';

/** A date is written once, above its events, and an address without its domain. Ids look alike, so each line has a letter. */
function listing(events: readonly Event[]): string {
  const lines = events.flatMap(({ event_id: id, event_name: name, participant_email, event_start, duration }, i) => {
    const [date = '', time = ''] = event_start.split(' ');
    const hours = [0, duration].map((minutes) => clock(minutesOf(time) + minutes)).join('-');
    const line = `${LETTERS[i]}) ${id} ${hours} ${name}, ${participant_email.split('@')[0]}`;
    return events[i - 1]?.event_start.startsWith(date) ? [line] : [date, line];
  });
  return events.length > 0 ? [...lines, `Shown up to ${LETTERS[events.length - 1]}`].join('\n') : 'None';
}

function write(state: { events: Event[] }, change: Write): string {
  state.events = apply(state.events, change);
  return 'Done';
}

export default defineEnvironment({
  setup(task) {
    const { events, directory } = columnsOf(task);
    return { events, directory };
  },
  tools: (tool) => [
    tool({
      name: 'search_events',
      description: `The first ${MOST_RESULTS} events that match.`,
      parameters: z.object({
        query: z.string().optional(),
        time_min: momentSchema.optional(),
        time_max: momentSchema.optional(),
      }),
      run: (args, { state }) => listing(search(state.events, args).slice(0, MOST_RESULTS)),
    }),
    tool({
      name: 'get_event_information_by_id',
      description: 'One event.',
      parameters: z.object({ event_id: z.string() }),
      run: ({ event_id }, { state }) => eventOf(state.events, event_id),
    }),
    tool({
      name: 'create_event',
      description: 'Adds an event.',
      parameters: fieldsSchema,
      run: (args, { state }) => write(state, { tool: 'create_event', ...args }),
    }),
    tool({
      name: 'delete_event',
      description: 'Cancels an event.',
      parameters: z.object({ event_id: z.string() }),
      run: (args, { state }) => write(state, { tool: 'delete_event', ...args }),
    }),
    tool({
      name: 'update_event',
      description: 'Changes an event.',
      parameters: updateSchema,
      run: (args, { state }) => write(state, { tool: 'update_event', ...args }),
    }),
    tool({
      name: 'find_email_address',
      description: 'Searches the directory.',
      parameters: z.object({ name: z.string() }),
      run: ({ name }, { state }) =>
        state.directory.filter((email) => email.toLowerCase().includes(name.toLowerCase())).join('\n') || 'None',
    }),
  ],
  reward({ state, task, reply, trajectory }) {
    const { events, writes, mentions } = columnsOf(task);
    const isAnswered = trajectory.stopReason === 'stop' && mentions.every((text) => reply.includes(text));
    return Number(isAnswered && areEqual(state.events, writes.reduce(apply, events)));
  },
});
