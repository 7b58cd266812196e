import { at, type ChatModel, type Message, messageOf, TemperkitError } from '@temperkit/core';
import { type Document, parseInput, termsOf } from '@temperkit/environments';
import { z } from 'zod';
import { requestSeed } from '../attempts.ts';
import { isRejection, type Rejection, reject } from '../rejection.ts';
import { CODE, OFFICE, questionPrompt, REFINE } from './prompts.ts';
import { type Brief, type Draft, KINDS, type Writer } from './writer.ts';

export interface ModelWriterOptions {
  /** A run resumes only under the same name. */
  name?: string;
  /** By default the server's. */
  temperature?: number;
  /** Of one reply. Default 4,096. */
  maxTokens?: number;
}

const TRIES = 2;
const HITS = 3;
const MAX_FINER = 8;
const MAX_KNOWN = 100;

const text = z.string().trim().min(1);
const finerSchema = z.object({ finer: z.array(text.max(200)) });
const codeSchema = z.object({
  solution: text,
  test: text,
  example_test: z.string().default(''),
  stub: text,
  prompt: text,
});
const officeSchema = z.object({ scenario: z.looseObject({}), moves: z.array(z.unknown()), prompt: text });

const questionSchema = (passages: readonly Document[]) =>
  z.object({
    answer: z.union([text, z.number().transform(String)]),
    steps: z.array(z.object({ passage: z.int().min(1).max(passages.length), query: text })),
    question: text,
  });

type Request = Pick<Brief, 'path' | 'search' | 'seed' | 'signal'>;

/** Searches for the finest concept and for the one above it, each with its own parent to say what is meant. */
async function retrieve({ path, search, signal }: Request): Promise<Document[]> {
  const queries = [path.slice(-1), path.slice(-2), path.slice(-3, -1)].map((concepts) => concepts.join(' '));
  const passages = new Map<string, Document>();
  for (const query of new Set(queries.filter(Boolean))) {
    for (const passage of await search.search(query, { limit: HITS, signal })) passages.set(passage.name, passage);
  }
  return [...passages.values()];
}

/** The known concepts that share most words with this one. */
function nearest(known: readonly string[], concept: string): string[] {
  const words = new Set(termsOf(concept));
  return known
    .map((name) => ({ name, shared: termsOf(name).filter((word) => words.has(word)).length }))
    .sort((a, b) => b.shared - a.shared)
    .slice(0, MAX_KNOWN)
    .map(({ name }) => name);
}

/** Models put thinking, prose and fences round their JSON. */
function objectIn(content: string): unknown {
  const reply = content.replace(/^[\s\S]*?<\/think>/, '');
  const start = reply.indexOf('{');
  if (start < 0) throw new TemperkitError('The reply holds no JSON object.');
  return JSON.parse(reply.slice(start, reply.lastIndexOf('}') + 1));
}

/** Grows the graph and writes all kinds of task with any chat model. Retrying a failed request is left to its client. */
export function modelWriter(model: ChatModel, options: ModelWriterOptions = {}): Writer {
  const { name = 'model', temperature, maxTokens = 4096 } = options;

  async function ask<Schema extends z.ZodObject>(
    instructions: string,
    schema: Schema,
    { path, seed, signal }: Request,
    { passages, known }: { passages: readonly Document[]; known?: string[] },
  ): Promise<{ reply: z.output<Schema> } | Rejection> {
    const numbered = passages.map(({ name, text }, index) => ({ passage: index + 1, name, text }));
    const messages: Message[] = [
      { role: 'system', content: instructions },
      { role: 'user', content: JSON.stringify({ concepts: path, known, passages: numbered }) },
    ];
    for (let turn = 1; ; turn++) {
      const request = { messages: [...messages], temperature, maxTokens, seed: requestSeed(seed, turn), signal };
      const { message, finishReason } = await model.complete(request);
      signal?.throwIfAborted();
      try {
        return { reply: parseInput(schema, objectIn(message.content), 'The reply') };
      } catch (error) {
        const problem = finishReason === 'length' ? `The reply was cut off at ${maxTokens} tokens.` : messageOf(error);
        if (turn === TRIES) return reject('malformed', problem);
        messages.push({ role: 'assistant', content: message.content || '(nothing)' });
        messages.push({ role: 'user', content: `${problem}\nSend the whole JSON object again, corrected.` });
      }
    }
  }

  async function writeQuestion(brief: Brief, passages: readonly Document[]): Promise<Draft | Rejection> {
    if (passages.length < brief.hops) return reject('unwritten', `Too little was found on "${brief.path.at(-1)}".`);
    const asked = await ask(questionPrompt(brief.hops), questionSchema(passages), brief, { passages });
    if (isRejection(asked)) return asked;
    const { answer, question, steps } = asked.reply;
    // The text is the one that was retrieved, so the model cannot cite a passage of its own making.
    return {
      answer,
      question,
      steps: steps.map(({ passage, query }) => ({ query, passage: at(passages, passage - 1) })),
    };
  }

  async function writeCode(brief: Brief, passages: readonly Document[]): Promise<Draft | Rejection> {
    const asked = await ask(CODE, codeSchema, brief, { passages });
    if (isRejection(asked)) return asked;
    const { solution, ...columns } = asked.reply;
    return { environment: 'function', ...columns, reference: { files: { 'solution.js': solution } } };
  }

  async function writeOffice(brief: Brief, passages: readonly Document[]): Promise<Draft | Rejection> {
    const asked = await ask(OFFICE, officeSchema, brief, { passages });
    if (isRejection(asked)) return asked;
    const { moves, ...columns } = asked.reply;
    return { environment: 'office', ...columns, reference: { moves } };
  }

  const writers = { search: writeQuestion, code: writeCode, office: writeOffice };
  return {
    id: name,
    kinds: KINDS,
    async refine(request) {
      const known = nearest(request.known, request.path.at(-1) ?? '');
      const asked = await ask(REFINE, finerSchema, request, { passages: await retrieve(request), known });
      return isRejection(asked) ? null : asked.reply.finer.slice(0, MAX_FINER);
    },
    write: async (brief) => writers[brief.kind](brief, await retrieve(brief)),
  };
}
