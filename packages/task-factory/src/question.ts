/** From a written question to a search task: the checks on its answer, and the documents to hide its sources among. */
import { at, createRandom, shuffled } from '@temperkit/core';
import { answerKey, createLibrary, type Document, termsOf } from '@temperkit/environments';
import type { Columns } from './manifest.ts';
import { type Rejection, reject } from './rejection.ts';
import type { Search } from './search/search.ts';
import { mentions } from './text.ts';
import type { Brief, Question } from './writers/writer.ts';

const MAX_ANSWER_WORDS = 8;
/** What a search shows in the environment, by default. */
const RESULTS = 3;

function checkAnswer({ question, answer, steps }: Question, hops: number): Rejection | undefined {
  const names = new Set(steps.map(({ passage }) => passage.name));
  if (names.size !== steps.length || steps.length < hops) {
    return reject('malformed', `It must cite ${hops} or more passages, each once.`);
  }
  if (answerKey(answer) === '' || termsOf(answer).length > MAX_ANSWER_WORDS) {
    return reject('malformed', `The answer must have 1 to ${MAX_ANSWER_WORDS} words.`);
  }
  const { passage: source } = at(steps, steps.length - 1);
  if (!mentions(source.text, answer)) return reject('unsupported', `"${answer}" is not in "${source.name}".`);
  if (mentions(question, answer)) return reject('leaked', `"${answer}" is in the question.`);
  if (steps.some(({ query }) => mentions(query, answer))) {
    return reject('leaked', `The reference searches for "${answer}".`);
  }
  const early = steps.slice(0, -1).find(({ passage }) => holds(passage, answer));
  return early && reject('shortcut', `"${answer}" is already in "${early.passage.name}".`);
}

const holds = ({ name, text }: Document, answer: string): boolean => mentions(name, answer) || mentions(text, answer);

const quotesIn = (question: string): string[] =>
  Array.from(question.matchAll(/“([^”]+)”|"([^"]+)"/g), ([, curly, straight]) => curly ?? straight ?? '');

/** The passages that a search for the question is likeliest to confuse with its sources, taken from each query in turn. */
async function distractorsFor(
  { question, answer, steps }: Question,
  search: Search,
  count: number,
  signal?: AbortSignal,
): Promise<Document[]> {
  if (count === 0) return [];
  const quotes = quotesIn(question);
  const taken = new Set(steps.map(({ passage }) => passage.name));
  const hits: { rank: number; passage: Document }[] = [];
  for (const query of quotes.length > 0 ? quotes : [question]) {
    const found = await search.search(query, { limit: count + steps.length, signal });
    hits.push(...found.map((passage, rank) => ({ rank, passage })));
  }
  return hits
    .sort((a, b) => a.rank - b.rank)
    .map(({ passage }) => passage)
    .filter((passage) => !holds(passage, answer) && !taken.has(passage.name) && taken.add(passage.name))
    .slice(0, count);
}

export async function searchTask(draft: Question, brief: Brief, distractors: number): Promise<Columns | Rejection> {
  const fault = checkAnswer(draft, brief.hops);
  if (fault) return fault;
  const { question, answer, steps } = draft;
  const others = await distractorsFor(draft, brief.search, distractors, brief.signal);
  const documents = shuffled([...steps.map(({ passage }) => passage), ...others], createRandom(brief.seed));
  const chain = steps.map(({ passage }) => passage.name);
  const source = at(chain, chain.length - 1);

  if (steps.length > 1) {
    const library = createLibrary(documents);
    const finds = (query: string) => library.search(query, RESULTS).some(({ name }) => name === source);
    const direct = [question, ...quotesIn(question)].find(finds);
    if (direct !== undefined) return reject('shortcut', `One search shows "${source}": ${direct}`);
  }
  const searches = steps.map(({ query }) => ({ name: 'search_documents', arguments: { query } }));
  return {
    environment: 'search',
    prompt: question,
    answer,
    documents: documents.map(({ name, text }) => ({ name, text })),
    chain,
    sources: [source],
    reference: { moves: [...searches, `<answer>${answer}</answer>`] },
  };
}
