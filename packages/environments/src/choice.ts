/**
 * Finds the one option that a reply to a multiple-choice question commits to.
 *
 * The choice never depends on the right answer, so a reply gains nothing by naming more options.
 */
import { InputError, withoutThinking } from '@temperkit/core';
import { createVerifier, requireAnswer, type Verifier } from './verifier.ts';

/** A letter that stands alone, with the text on each side of it. */
interface Mention {
  letter: string;
  start: number;
  before: string;
  after: string;
}

const CONTEXT_CHARS = 80;
const LONE_LETTER = /(?<![\p{L}\d\\°]|\p{L}['’.-])[A-Za-z](?![\p{L}\d+#]|['’.-]\p{L})/gu;
const NOUN = '(?:(?:option|choice|letter)\\s*)?';
/** "A" and "I" are words too, unless what follows them could not follow the word. */
const WORD_USE = /^ +(?!(?:is|was|because|since|as|which|and|or|but|[A-Z])\b)["“\p{L}\d]/u;

/** The ways to commit to a letter, most explicit first. */
const COMMITMENTS: ((mention: Mention) => boolean)[] = [
  ({ before }) => new RegExp(`(?:\\\\boxed\\s*\\{|<answer>|"answer"\\s*:\\s*")[\\s{]*${NOUN}[([]?$`, 'i').test(before),
  ({ before, after }) =>
    new RegExp(
      `(?:\\b(?:answer|(?:correct|right|best|my) (?:option|choice|one))(?: is| would be| must be|\\s*[:=])|\\bI(?: would|'d|'ll)? (?:choose|pick|select|go with))[\\s:]*(?:(?:clearly|therefore|thus),? )?${NOUN}[(["'{]?$`,
      'i',
    ).test(before) || /^[)\]]? is (?:the )?(?:correct|right|best|answer)\b/i.test(after),
  ({ before, after }) => opensLine(before) && /^[)\].]* *(?:\n|$)/.test(after),
  ({ before, after }) => opensLine(before) && /^(?:[)\].:]| [-–—] )/.test(after),
  // In prose a capital may be a name, as in "vitamin C", so it must be marked as an option.
  ({ before, after }) =>
    /\b(?:option|choice) $|\($/i.test(before) || (/(?:\bis|'s|\b[Ss]o,?|:) $/.test(before) && /^\.?\s*$/.test(after)),
];

const LIST_GAP = /^[\s,;/&|+()[\]{}.-]*(?:(?:and|or|to|and\/or)\b[\s([{]*)?(?:option|choice)?[\s([{]*$/i;
const HEDGE_BEFORE = new RegExp(
  `\\b(?:or|maybe|perhaps|possibly|also|alternatively|otherwise|(?:could|might|may) be)[\\s,]*${NOUN}[([]?$`,
  'i',
);
const HEDGE_AFTER = /^[)\]]? (?:is also|also|could|might|may|is possible)\b/i;
const DENIAL_BEFORE = new RegExp(`(?:\\bnot|n't|\\bnever|\\bwrong answer is)(?: be)? ${NOUN}[([]?$`, 'i');
const DENIAL_AFTER = /^[)\]]? (?:is (?:not|wrong|incorrect|false)|isn't|cannot|can't)\b/i;

function opensLine(before: string): boolean {
  return new RegExp(`(?:^|\\n)[ #>-]*${NOUN}[([]?$`, 'i').test(before);
}

function withoutMarkup(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/\\(?:text|math)[a-z]*\s*\{([^{}]*)\}/g, '$1')
    .replace(/[*_`$\r]|\\[()[\]]/g, '')
    .trim();
}

function findMentions(text: string): Mention[] {
  return [...text.matchAll(LONE_LETTER)].flatMap(({ 0: written, index: start }) => {
    const before = text.slice(Math.max(0, start - CONTEXT_CHARS), start);
    const after = text.slice(start + 1, start + 1 + CONTEXT_CHARS);
    const isWord = /[AIai]/.test(written) && WORD_USE.test(after) && !/\b(?:option|choice) $/i.test(before);
    const isVariable = /^ *[=<>^]/.test(after) && !after.startsWith('</');
    return isWord || isVariable ? [] : [{ letter: written.toUpperCase(), start, before, after }];
  });
}

/** Whether the nearest other letter on either side is offered as an alternative. */
function isHedged(text: string, mentions: Mention[], picked: Mention): boolean {
  const others = mentions.filter(({ letter }) => letter !== picked.letter);
  const previous = others.findLast(({ start }) => start < picked.start);
  const next = others.find(({ start }) => start > picked.start);
  const areListed = (left: Mention, right: Mention): boolean => {
    const between = text.slice(left.start + 1, right.start);
    if (between.includes('\n') || between.length > CONTEXT_CHARS) return false;
    return LIST_GAP.test(between.replace(/\\boxed|<\/?answer>/g, ''));
  };
  if (previous && (areListed(previous, picked) || HEDGE_BEFORE.test(picked.before))) return true;
  if (!next || DENIAL_AFTER.test(next.after)) return false;
  const isNextLabel = next.after.startsWith(')') && /^[)\]][^.\n]*$/.test(text.slice(picked.start + 1, next.start));
  return (
    areListed(picked, next) ||
    HEDGE_BEFORE.test(next.before) ||
    HEDGE_AFTER.test(next.after) ||
    (isNextLabel && !DENIAL_BEFORE.test(next.before))
  );
}

function finalChoice(reply: string): string | undefined {
  const text = withoutMarkup(withoutThinking(reply));
  const mentions = findMentions(text);
  const affirmed = mentions.filter(({ before, after }) => !DENIAL_BEFORE.test(before) && !DENIAL_AFTER.test(after));
  const committed = COMMITMENTS.map((commits) => affirmed.filter(commits)).find((found) => found.length > 0) ?? [];
  const picked = committed.at(-1);
  if (!picked || committed.some(({ letter }) => letter !== picked.letter)) return undefined;
  return isHedged(text, mentions, picked) ? undefined : picked.letter;
}

function goldLetter(answer: string): string | undefined {
  return /^[([]?([a-z])[)\].]?$/i.exec(answer.trim())?.[1]?.toUpperCase();
}

/** Is this letter the one option that the reply chooses? False too if the reply hedges or chooses several. */
export function checkChoice(reply: string, letter: string): boolean {
  const expected = goldLetter(letter);
  return expected !== undefined && finalChoice(reply) === expected;
}

/** Rewards a reply with 1 when it chooses the task's letter. */
export function choiceEnvironment(): Verifier {
  return createVerifier((task) => {
    const answer = requireAnswer(task);
    if (goldLetter(answer) !== undefined) return (reply) => checkChoice(reply, answer);
    throw new InputError(
      `Task "${task.id}" has the answer ${JSON.stringify(answer)}, which is not an option's letter. Give a letter such as "B", or use another verifier.`,
    );
  });
}
