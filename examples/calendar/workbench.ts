/** Reads WorkBench's calendar files as tasks. */

import { join } from 'node:path';
import { InputError, parseInput } from '@temperkit/core';
import { readText, streamRecords } from '@temperkit/data';
import { z } from 'zod';
import { eventSchema, writeSchema } from './calendar.ts';
import { messagesOf } from './environment.ts';

export const WORKBENCH_TODAY = '2023-11-30';

async function readTable<Row>(file: string, schema: z.ZodType<Row>): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const record of streamRecords(file)) {
    const place = `${file} line ${record.line}`;
    if ('reason' in record) throw new InputError(`${place}: ${record.reason}`);
    const cells = Object.entries(record.fields).map(([name, value]) => [
      name.toLowerCase().replaceAll(/[\s-]+/g, '_'),
      String(value).replaceAll('\u00a0', ' ').trim(),
    ]);
    rows.push(parseInput(schema, Object.fromEntries(cells), place));
  }
  if (rows.length === 0) throw new InputError(`${file} has no rows.`);
  return rows;
}

/** A Python list of strings, each a call such as `calendar.delete_event.func(event_id="00000256")`. */
const answerSchema = z
  .string()
  .regex(/^\s*\[(\s*|.*\.func\(.*)\]\s*$/s, 'expected a list of calls')
  .transform((list) =>
    [...list.replace(/\\(['"])/g, '$1').matchAll(/(\w+)\.func\(((?:"[^"]*"|[^")])*)\)/g)].map(
      ([, tool, args = '']) => ({
        tool,
        ...Object.fromEntries([...args.matchAll(/(\w+)="([^"]*)"/g)].map(([, name, value]) => [name, value])),
      }),
    ),
  )
  .pipe(z.array(writeSchema));

const querySchema = z.object({ query: z.string().min(1), answer: answerSchema, base_template: z.string().optional() });

export async function readWorkBench(folder: string, today = WORKBENCH_TODAY) {
  const events = await readTable(join(folder, 'calendar_events.csv'), eventSchema);
  const addresses = join(folder, 'email_addresses.csv');
  const directory = (await readText(addresses)).match(/[^\s",;]+@[^\s",;]+/g);
  if (!directory) throw new InputError(`${addresses} has no address.`);
  const queries = await readTable(join(folder, 'calendar_queries_and_answers.csv'), querySchema);
  return queries.map(({ query, answer: writes, base_template: kind = 'any' }) => ({
    ...{ messages: messagesOf(today, query), kind },
    ...{ events, directory, writes },
  }));
}
