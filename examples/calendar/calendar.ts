/** A calendar by the rules of WorkBench (Styles et al., 2024). */

import { z } from 'zod';

/** Completed with zeros, so that a date alone is its midnight. */
export const momentSchema = z
  .string()
  .regex(/^\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?$/, 'expected a time such as 2024-03-05 14:30:00')
  .transform((text) => text.replace('T', ' ') + '0000-00-00 00:00:00'.slice(text.length));

export const fieldsSchema = z.object({
  event_name: z.string().min(1),
  participant_email: z.string().min(1),
  event_start: momentSchema,
  duration: z.coerce.number().int().positive(),
});
export const eventSchema = fieldsSchema.extend({ event_id: z.string().min(1) });
export type Event = z.output<typeof eventSchema>;

export const updateSchema = z.object({
  event_id: z.string(),
  field: fieldsSchema.keyof(),
  new_value: z.coerce.string(),
});

export const writeSchema = z.discriminatedUnion('tool', [
  fieldsSchema.extend({ tool: z.literal('create_event') }),
  z.object({ tool: z.literal('delete_event'), event_id: z.string() }),
  updateSchema.extend({ tool: z.literal('update_event') }),
]);
export type Write = z.output<typeof writeSchema>;

export const MOST_RESULTS = 5;

export interface Search {
  query?: string;
  time_min?: string;
  time_max?: string;
}

/** All that match, in the calendar's order. Both bounds are on an event's start, and inclusive. */
export function search(events: readonly Event[], { query = '', time_min, time_max }: Search): Event[] {
  return events.filter(
    ({ event_name: name, participant_email: email, event_start: start }) =>
      [name, email].some((text) => text.toLowerCase().includes(query.toLowerCase())) &&
      start >= (time_min ?? start) &&
      start <= (time_max ?? start),
  );
}

export function eventOf(events: readonly Event[], id: string): Event {
  const event = events.find(({ event_id }) => event_id === id);
  if (!event) throw new Error(`There is no event ${id}.`);
  return event;
}

export function apply(events: readonly Event[], write: Write): Event[] {
  if (write.tool === 'create_event') {
    const id = Math.max(0, ...events.map(({ event_id }) => Number(event_id) || 0)) + 1;
    return [...events, eventSchema.parse({ ...write, event_id: String(id).padStart(8, '0') })];
  }
  const old = eventOf(events, write.event_id);
  if (write.tool === 'delete_event') return events.filter((event) => event !== old);
  const changed = eventSchema.safeParse({ ...old, [write.field]: write.new_value });
  if (!changed.success) throw new Error(`${write.field}: ${changed.error.issues[0]?.message}.`);
  return events.map((event) => (event === old ? changed.data : event));
}

const textOf = (events: readonly Event[]): string =>
  JSON.stringify(events.map((event) => eventSchema.keyof().options.map((key) => event[key]))).toLowerCase();

export const areEqual = (a: readonly Event[], b: readonly Event[]): boolean => textOf(a) === textOf(b);
