import {
  at,
  type ChatModel,
  type Message,
  messageOf,
  parseInput,
  TemperkitError,
  withoutThinking,
} from '@temperkit/core';
import { type Document, termsOf } from '@temperkit/environments';
import { z } from 'zod';
import { isRejection, type Rejection, reject } from '../rejection.ts';
import { complete, RefusedPrompt, requestSeed } from '../requests.ts';
import { CODE, instructionsOf, OFFICE, type Prompt, questionPrompt, REFINE } from './prompts.ts';
import {
  CODE_SHAPE,
  CONCEPT_LENGTH,
  FINER_SHAPE,
  isCutOff,
  MAX_FINER,
  QUESTION_LENGTH,
  questionShape,
  type Shape,
} from './reply-shapes.ts';
import { type Brief, type Draft, KINDS, type Writer } from './writer.ts';

export interface ModelWriterOptions {
  /** A run resumes only under the same name. */
  name?: string;
  /** By default the server's. */
  temperature?: number;
  /** Of one reply. Default 4,096. */
  maxTokens?: number;
  /** Holds replies to a JSON schema, which the model or its server must support. An office scenario is left free. */
  constrained?: boolean;
  /** The most passages shown at once. Default 9, which is all that the searches give. */
  passages?: number;
}

const TRIES = 2;
const HITS = 3;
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

/**
 * Searches for the finest concept and for the one above it, each with its own parent to say what is meant.
 * Where they find more than `most`, each search keeps its best.
 */
async function retrieve({ path, search, signal }: Request, most: number): Promise<Document[]> {
  const queries = [path.slice(-1), path.slice(-2), path.slice(-3, -1)].map((concepts) => concepts.join(' '));
  const hits: { rank: number; passage: Document }[] = [];
  for (const query of new Set(queries.filter(Boolean))) {
    const found = await search.search(query, { limit: HITS, signal });
    hits.push(...found.map((passage, rank) => ({ rank, passage })));
  }
  const ranked = hits.sort((a, b) => a.rank - b.rank).map(({ passage }) => [passage.name, passage] as const);
  return [...new Map(ranked).values()].slice(0, most);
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
  const reply = withoutThinking(content, { mayQuote: true });
  const start = reply.indexOf('{');
  if (start < 0) throw new TemperkitError('The reply holds no JSON object.');
  return JSON.parse(reply.slice(start, reply.lastIndexOf('}') + 1));
}

/** Grows the graph and writes all kinds of task with any chat model. Retrying a failed request is left to the model given. */
export function modelWriter(model: ChatModel, options: ModelWriterOptions = {}): Writer {
  const { name = 'model', temperature, maxTokens = 4096, constrained, passages: most = 3 * HITS } = options;

  async function ask<Schema extends z.ZodObject>(
    { prompt, schema, shape }: { prompt: Prompt; schema: Schema; shape?: Shape },
    { path, seed, signal }: Request,
    { passages, known }: { passages: readonly Document[]; known?: string[] },
  ): Promise<{ reply: z.output<Schema> } | Rejection> {
    const responseFormat =
      constrained && shape
        ? ({ type: 'json_schema', json_schema: { schema: shape, strict: true } } as const)
        : undefined;
    const numbered = passages.map(({ name, text }, index) => ({ passage: index + 1, name, text }));
    const messages: Message[] = [
      { role: 'system', content: instructionsOf(prompt, responseFormat !== undefined) },
      { role: 'user', content: JSON.stringify({ concepts: path, known, passages: numbered }) },
    ];
    for (let turn = 1; ; turn++) {
      const request = { messages: [...messages], responseFormat, temperature, maxTokens, signal };
      const response = await complete(model, { ...request, seed: requestSeed(seed, turn) }).catch((error: unknown) => {
        if (error instanceof RefusedPrompt) return reject('unwritten', error.message);
        throw error;
      });
      if (isRejection(response)) return response;
      const { message, finishReason } = response;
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
    const shape = questionShape(passages.length, brief.hops);
    const form = { prompt: questionPrompt(brief.hops), schema: questionSchema(passages), shape };
    const asked = await ask(form, brief, { passages });
    if (isRejection(asked)) return asked;
    const { answer, question, steps } = asked.reply;
    if (constrained && isCutOff(question, QUESTION_LENGTH)) return reject('malformed', 'The question did not end.');
    // The text is the one that was retrieved, so the model cannot cite a passage of its own making.
    return {
      answer,
      question,
      steps: steps.map(({ passage, query }) => ({ query, passage: at(passages, passage - 1) })),
    };
  }

  async function writeCode(brief: Brief, passages: readonly Document[]): Promise<Draft | Rejection> {
    const asked = await ask({ prompt: CODE, schema: codeSchema, shape: CODE_SHAPE }, brief, { passages });
    if (isRejection(asked)) return asked;
    const { solution, ...columns } = asked.reply;
    return { environment: 'function', ...columns, reference: { files: { 'solution.js': solution } } };
  }

  async function writeOffice(brief: Brief, passages: readonly Document[]): Promise<Draft | Rejection> {
    const asked = await ask({ prompt: OFFICE, schema: officeSchema }, brief, { passages });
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
      const form = { prompt: REFINE, schema: finerSchema, shape: FINER_SHAPE };
      const asked = await ask(form, request, { passages: await retrieve(request, most), known });
      if (isRejection(asked)) return null;
      const { finer } = asked.reply;
      const whole = finer.filter((concept) => !(constrained && isCutOff(concept, CONCEPT_LENGTH)));
      return whole.length === 0 && finer.length > 0 ? null : whole.slice(0, MAX_FINER);
    },
    write: async (brief) => writers[brief.kind](brief, await retrieve(brief, most)),
  };
}
