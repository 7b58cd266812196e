import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readEfforts } from '@temperkit/chat';
import { InputError } from '@temperkit/core';
import prepareCalendar from '../calendar/prepare.ts';
import type { Prepare } from '../prepare.ts';
import prepareReasoning from '../reasoning/prepare.ts';

/** The reasoner and the calendar agent. The reasoner is the one with an effort dial, or else the first. */
async function teachersIn(list = ''): Promise<string[]> {
  const folders = list.split(',').filter(Boolean);
  if (folders.length !== 2) {
    throw new InputError('Name the exports of the other two examples: --teachers runs/reasoning,runs/calendar');
  }
  const exports = folders.map((folder) => resolve(existsSync(join(folder, 'model')) ? join(folder, 'model') : folder));
  const [first, second] = await Promise.all(exports.map(readEfforts));
  return second?.length && !first?.length ? exports.toReversed() : exports;
}

const prepare: Prepare = async (given) => {
  const [reasoning, calendar] = (await teachersIn(given.flag('--teachers'))).map((folder) => JSON.stringify(folder));
  const domains = { reasoning: await prepareReasoning(given), calendar: await prepareCalendar(given) };
  const files = Object.entries(domains).flatMap(([name, { files }]) =>
    Object.entries(files).flatMap(([split, rows]) =>
      ['sft', 'short'].includes(split) ? [] : [[`${name}-${split}`, rows]],
    ),
  );
  return {
    files: Object.fromEntries(files),
    settings: [
      ...Object.values(domains).flatMap(({ settings = [] }) => settings),
      `model.merge.0.model=${reasoning}`,
      `model.merge.1.model=${calendar}`,
      `mopd.teachers={ reasoning: ${reasoning}, calendar: ${calendar} }`,
    ],
  };
};
export default prepare;
