import { type Reply, readReplies } from '@temperkit/pipeline';
import { clip } from './clip.ts';
import type { ReplyTable, Turn } from './report.ts';
import { messagesSchema, turnsOf } from './turns.ts';

/** Of each table's JSON. */
const MOST_CHARACTERS = 1e6;

const turnsIn = (messages: unknown): Turn[] => turnsOf(messagesSchema.safeParse(messages).data ?? []);

export async function replyTablesOf(directory: string, passReward: (domain: string) => number): Promise<ReplyTable[]> {
  const { tables = [] } = (await readReplies(directory)) ?? {};
  return tables.map(({ tasks, ...table }) => {
    const shown = ({ messages, reward, ...rest }: Reply) => ({
      ...{ ...rest, reward, turns: turnsIn(messages) },
      isCorrect: reward === null ? undefined : reward >= passReward(table.source),
    });
    const rows: ReplyTable['tasks'] = [];
    let characters = 0;
    for (const { prompt, answer, replies } of tasks) {
      if (characters > MOST_CHARACTERS) break;
      const row = {
        prompt: turnsIn(prompt),
        answer: answer && clip(answer),
        replies: replies.map((each) => each && shown(each)),
      };
      characters += JSON.stringify(row).length;
      rows.push(row);
    }
    return { ...table, tasks: rows };
  });
}
