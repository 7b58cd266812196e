/** What a data file holds, which decides how it is trained on. */
import { InputError, imagesOf, type Json, shareOf } from '@temperkit/core';
import {
  type ColumnMap,
  type DataRow,
  parseColumnMap,
  type ReadOptions,
  readPreferences,
  readRows,
  streamRecords,
} from '@temperkit/data';
import { checkNumber } from '@temperkit/environments';
import { inferMap, labelsOfImages } from './columns.ts';
import { Tally } from './tally.ts';

export const KINDS = ['labels', 'conversations', 'pairs', 'problems'] as const;
export type Kind = (typeof KINDS)[number];

export interface Contents {
  kind: Kind;
  rows: number;
  /** As given, or as found. */
  map: ColumnMap;
  /** How a reply to a problem or a labeled text is checked. */
  verifier: 'number' | 'choice' | 'exact';
  /** The answers, or else the last replies. */
  answers: Tally;
  /** Something to ask the trained model. */
  prompt: string | undefined;
  /** Whether that is about an image. */
  hasImage?: boolean;
}

/** With fewer, the part that is held out says nothing. */
const LEAST_ROWS = 10;
/** A few rows that are filled in wrongly do not change what a file is. */
const MOST = 0.9;

/** One question with its answer or its reply. A row that has both is to be taught the reply. */
const isExchange = ({ messages, answer }: DataRow): boolean => {
  const roles = messages.map(({ role }) => role).join();
  const last = messages.at(-1);
  return (
    /^(system,)?user(,assistant)?$/.test(roles) && !(last?.role === 'assistant' && (answer || last.tool_calls?.length))
  );
};

const replyOf = ({ messages }: DataRow): string | undefined =>
  messages.findLast(({ role }) => role === 'assistant')?.content;

const targetOf = (row: DataRow): string | undefined => row.answer ?? replyOf(row);
const hasTarget = (row: DataRow): boolean => targetOf(row) !== undefined;

function verifierOf(rows: readonly DataRow[]): Contents['verifier'] {
  const isNumber = (row: DataRow): boolean => {
    const answer = targetOf(row) ?? '';
    return /^\P{L}+$/u.test(answer) && checkNumber(answer, answer);
  };
  const isChoice = ({ answer = '', messages }: DataRow): boolean =>
    /^\(?[A-Z]\)?$/.test(answer) && /(^|\s)\(?A[).:]\s.*\s\(?B[).:]\s/s.test(messages.at(-1)?.content ?? '');
  if (shareOf(rows, isChoice) >= MOST) return 'choice';
  return shareOf(rows, isNumber) >= MOST ? 'number' : 'exact';
}

/** `wasInferred`: the columns do not call themselves questions and answers, so recurring numbers are classes or ratings. */
function kindOf(rows: readonly DataRow[], { verifier, answers }: Omit<Contents, 'kind'>, wasInferred: boolean): Kind {
  const { labels } = answers;
  const isCheckable = verifier !== 'exact' && shareOf(rows, (row) => replyOf(row) === undefined) >= MOST;
  const areClasses = verifier === 'number' && labels && (wasInferred || labels.length <= 2);
  if (isCheckable && !areClasses) return 'problems';
  return labels && shareOf(rows, isExchange) >= MOST ? 'labels' : 'conversations';
}

async function firstRecordOf(file: string, options: ReadOptions): Promise<Record<string, Json>> {
  for await (const record of streamRecords(file, options)) if ('fields' in record) return record.fields;
  return {};
}

const isPair = (columns: string): boolean =>
  /chosen|preferred/i.test(columns) && /rejected|non.?preferred/i.test(columns);

/** The map with the labels' column as `class`, so that they are spelled alike. */
function withClass({ answer, completion, ...others }: ColumnMap, first: Record<string, Json>): ColumnMap {
  const [usual] = Object.entries(first).flatMap(([column, value]) =>
    /^(answer|output|response|completion)$/i.test(column) && typeof value === 'string' ? column : [],
  );
  const column = others.class ?? (answer || completion || usual);
  return { ...others, ...(completion === '' && { completion }), ...(column && { class: column }) };
}

async function readWithTargets(file: string, options: ReadOptions, given: ColumnMap) {
  const read = await readRows(file, { ...options, map: given }).catch((error: unknown) => {
    // The columns may only have names that the reader does not know.
    if (InputError.is(error)) return error;
    throw error;
  });
  if ('rows' in read && shareOf(read.rows, hasTarget) > 1 - MOST) return { rows: read.rows, map: given };
  const isComplete = given.messages || (given.prompt && (given.answer || given.class || given.completion));
  const map = isComplete
    ? undefined
    : ('rows' in read && labelsOfImages(read.rows, given)) || (await inferMap(file, options, given));
  if (map) return { rows: (await readRows(file, { ...options, map })).rows, map };
  throw 'rows' in read
    ? new InputError(`${file} has prompts alone. Give each row a reply, an answer or a label.`)
    : read;
}

async function contentsOf(file: string, options: ReadOptions, asked: Kind | undefined): Promise<Contents> {
  const given = parseColumnMap(options.map ?? {});
  const answers = new Tally();
  const first = await firstRecordOf(file, options);
  if (asked ? asked === 'pairs' : given.rejected || isPair(Object.keys(first).join())) {
    const { pairs } = await readPreferences(file, options);
    return { kind: 'pairs', rows: pairs.length, map: given, verifier: 'exact', answers, prompt: undefined };
  }
  const { rows: all, map } = await readWithTargets(file, options, given);
  const rows = all.filter(hasTarget);
  for (const row of rows) answers.add(targetOf(row) ?? '');
  const opening = rows[0]?.messages.find(({ role }) => role === 'user');
  const hasImage = opening !== undefined && imagesOf(opening).length > 0;
  const found = {
    rows: rows.length,
    map,
    verifier: verifierOf(rows),
    answers,
    prompt: opening?.content,
    ...(hasImage && { hasImage }),
  };
  const kind = asked ?? (given.class ? 'labels' : kindOf(rows, found, map !== given));
  return { ...found, kind, map: kind === 'labels' ? withClass(map, first) : map };
}

export async function readContents(file: string, options: ReadOptions, asked?: Kind): Promise<Contents> {
  const contents = await contentsOf(file, options, asked);
  const { kind, rows, answers } = contents;
  if (rows < LEAST_ROWS) {
    throw new InputError(
      `${file} has ${rows} usable rows. Training and holding out a part needs ${LEAST_ROWS} or more.`,
    );
  }
  const [first, second] = answers.labels ?? [];
  if (kind === 'labels' && first && !second) {
    throw new InputError(`${file}: every row has the label "${first[0]}". Add rows with other labels.`);
  }
  return contents;
}
