/**
 * Questions without a model. A concept is a document, and its finer concepts are the documents that it names.
 * A question hides that name in one, and asks for a blank in the other.
 */
import { createRandom, deriveSeed, type Random, shuffled } from '@temperkit/core';
import { createLibrary, type Document } from '@temperkit/environments';
import { reject } from '../rejection.ts';
import { passageName } from '../search/search.ts';
import { digest, mentions } from '../text.ts';
import { blanksIn, contextOf } from './blanks.ts';
import { createMentionFinder, titleOf } from './links.ts';
import { around, excerpt, isCapitalized, sentencesOf, wordsOf } from './sentences.ts';
import type { Writer } from './writer.ts';

/** The words round a second hop's blank must all be in this many passages, or a search for them would skip the first. */
const LOOK_ALIKES = 8;
const LINK_CONTEXT_WORDS = 12;
const TOPIC_DOCUMENTS = 20;

function indexOf(passages: readonly Document[]) {
  const holders = new Map<string, Set<number>>();
  const inLowerCase = new Set<string>();
  for (const [index, { text }] of passages.entries()) {
    for (const { text: word } of wordsOf(text)) {
      const key = word.toLowerCase();
      if (key === word) inLowerCase.add(key);
      holders.get(key)?.add(index) ?? holders.set(key, new Set([index]));
    }
  }
  return {
    isOrdinary: (word: string) => inLowerCase.has(word.toLowerCase()),
    countWithAll(words: readonly string[]): number {
      const sets = words.map((word) => holders.get(word.toLowerCase()) ?? new Set<number>());
      const [rarest = [], ...others] = sets.sort((a, b) => a.size - b.size);
      return [...rarest].filter((index) => others.every((set) => set.has(index))).length;
    },
  };
}

export function clozeWriter(documents: readonly Document[]): Writer {
  const library = createLibrary(documents);
  const titles = new Map(documents.map((document) => [document.name, titleOf(document)]));
  const documentOf = new Map(library.passages.map((passage) => [passageName(passage), passage.name]));
  const { isOrdinary, countWithAll } = indexOf(library.passages);
  const mentionsIn = createMentionFinder(documents, isOrdinary);

  const passagesOf = (name: string): Document[] =>
    (titles.has(name) ? (library.find(name) ?? []) : []).map((one) => ({ name: passageName(one), text: one.text }));

  const linksFrom = (name: string) =>
    passagesOf(name).flatMap((passage) =>
      sentencesOf(passage.text)
        .flatMap(mentionsIn)
        .flatMap((mention) => (mention.target === name ? [] : [{ passage, mention }])),
    );

  /** A blank of the document that has one filling there. With `hidden`, its clue does not give the document away. */
  function drawBlank(name: string, hidden: boolean, random: Random) {
    const title = wordsOf(titles.get(name) ?? '').filter(isCapitalized);
    const isOfTitle = (word: string) => title.some(({ text }) => text === word);
    const allows = (shown: readonly string[]) =>
      !hidden || (!shown.some(isOfTitle) && countWithAll(shown) >= LOOK_ALIKES);
    const passages = passagesOf(name);
    const whole = ` ${passages.flatMap(({ text }) => wordsOf(text).map((word) => word.text)).join(' ')} `;
    const blanks = passages.flatMap((passage) =>
      sentencesOf(passage.text)
        .flatMap(blanksIn)
        .map((blank) => ({ passage, blank })),
    );
    for (const { passage, blank } of shuffled(blanks, random)) {
      const words = blank.sentence.words.map(({ text }) => text);
      const context = contextOf(blank, allows);
      if (!context || words.slice(blank.from, blank.to).some(isOfTitle)) continue;
      const lead = ` ${words.slice(blank.from - context.left, blank.from).join(' ')} `;
      if (whole.indexOf(lead) !== whole.lastIndexOf(lead)) continue;
      const clue = excerpt(blank, '____', context.left, context.right);
      const step = { query: `${titles.get(name)} ${clue}`, passage };
      return { answer: around(blank)[1], step, says: `says: “${clue}”\nWhich ${blank.type} fills the blank?` };
    }
    return undefined;
  }

  return {
    id: `cloze ${digest(documents)}`,
    kinds: ['search'],
    graphSize: 3000,

    seeds(seed) {
      const names = shuffled([...titles.keys()], createRandom(deriveSeed(seed, 'seeds')));
      const linking = new Set(names.filter((name) => linksFrom(name).length > 0));
      return [...linking, ...names.filter((name) => !linking.has(name))];
    },

    async refine({ path, search, signal }) {
      const concept = path.at(-1) ?? '';
      if (titles.has(concept)) return [...new Set(linksFrom(concept).map(({ mention }) => mention.target))];
      const found = await search.search(concept, { limit: TOPIC_DOCUMENTS, signal });
      return [...new Set(found.flatMap(({ name }) => documentOf.get(name) ?? []))];
    },

    async write({ path, hops, seed }) {
      const random = createRandom(seed);
      const [from = '', name = ''] = [path.at(-2), path.at(-1)];
      const blank = drawBlank(name, hops > 1, random);
      if (!blank) return reject('unwritten', `"${name}" has no year, number or name that makes a clear blank.`);
      const { answer, step, says } = blank;
      if (hops === 1) return { answer, question: `The document on ${titles.get(name)} ${says}`, steps: [step] };

      const links = linksFrom(from).filter(({ mention }) => mention.target === name);
      const [link] = shuffled(links, random);
      if (!link) return reject('unwritten', `No document before "${name}" on its path names it.`);
      const clue = excerpt(link.mention, '[X]', LINK_CONTEXT_WORDS, LINK_CONTEXT_WORDS);
      const question = `The document on ${titles.get(from)} says: “${clue}”\nThe document on [X] ${says}`;
      if (mentions(question, titles.get(name) ?? '')) return reject('leaked', `The question would name "${name}".`);
      return { answer, question, steps: [{ query: `${titles.get(from)} ${clue}`, passage: link.passage }, step] };
    },
  };
}
