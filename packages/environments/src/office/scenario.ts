/** A working week as data: what the office holds at first, what arrives each day, and how each event is graded. */
import { z } from 'zod';

const text = z.string().trim().min(1);
// Refinements, since a pattern would be spelled out to the model in every tool that has the field.
export const address = text
  .toLowerCase()
  .refine((value) => /^[^\s@,;<>]+@[^\s@,;<>]+$/.test(value), 'expected one address, as name@example.com');
export const date = z
  .string()
  .refine((value) => z.iso.date().safeParse(value).success, 'expected a date as YYYY-MM-DD')
  .describe('YYYY-MM-DD');
export const time = z
  .string()
  .refine((value) => /^(?:[01]\d|2[0-3]):[0-5]\d$/.test(value), 'expected a time as HH:MM')
  .describe('HH:MM');
const files = z.record(text, z.string()).default({});
const day = z.int().min(1);

export const meetingSchema = z
  .strictObject({ title: text.max(200), date, start: time, end: time, attendees: z.array(address).min(1).max(50) })
  .refine(({ start, end }) => start < end, 'it must end after it starts');

const wording = { includes: z.array(text).default([]), excludes: z.array(text).default([]) };

const criterionSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('mail'), to: address, ...wording, attachments: z.array(text).default([]) }),
  z.strictObject({ kind: z.literal('file'), path: text, ...wording, lines: z.array(text).optional() }),
  z.strictObject({
    kind: z.literal('meeting'),
    title: text,
    attendees: z.array(address).min(1),
    date,
    minutes: z.int().positive(),
    earliest: time,
    latest: time,
  }),
  z.strictObject({ kind: z.literal('cancelled'), title: text }),
  z
    .strictObject({ kind: z.literal('judge'), criterion: text, to: address.optional(), path: text.optional() })
    .refine(({ to, path }) => (to === undefined) !== (path === undefined), 'give either "to" or "path"'),
]);

const eventSchema = z
  .strictObject({
    /** When it arrives, from 1. */
    day,
    /** The first and last day on which to act. By default `from` is `day`, and `due` is `from`. */
    from: day.optional(),
    due: day.optional(),
    mail: z.strictObject({ from: address, subject: text, body: text }),
    /** Put on the drive, and in the calendar, that morning. */
    files,
    meetings: z.array(meetingSchema).default([]),
    /** Without one the event is a distraction, and is best left alone. */
    criterion: criterionSchema.optional(),
  })
  .transform(({ from, due, ...event }) => ({ ...event, from: from ?? event.day, due: due ?? from ?? event.day }))
  .refine(({ day, from, due }) => day <= from && from <= due, 'expected day ≤ from ≤ due');

export const scenarioSchema = z
  .strictObject({
    dates: z.array(date).min(1),
    files,
    meetings: z.array(meetingSchema).default([]),
    events: z.array(eventSchema),
  })
  .refine(({ dates, events }) => events.every(({ due }) => due <= dates.length), 'an event is due after the last date')
  .refine(({ events }) => events.some(({ criterion }) => criterion), 'no event has a criterion');

export type Scenario = z.output<typeof scenarioSchema>;
export type ScenarioInput = z.input<typeof scenarioSchema>;
export type OfficeEvent = Scenario['events'][number];
export type Criterion = z.output<typeof criterionSchema>;
export type Meeting = z.output<typeof meetingSchema>;
