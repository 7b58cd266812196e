/**
 * The 25 instructions of IFEval (Zhou et al., 2023), under its ids and argument names, in its strict form.
 *
 * Arguments are text and never patterns, and no check takes more than linear time on a degenerate reply.
 */
import { z } from 'zod';
import { countCapitalWords, countMatches, countSentences, countWords, isLowerCase, isUpperCase } from './counting.ts';
import { LANGUAGES, type Language, type LanguageTest } from './language.ts';

export type Check = (reply: string, isIn: LanguageTest) => boolean;

/** A schema that turns an instruction's arguments into its check. Other arguments are ignored: tables fill in nulls. */
function check<Shape extends z.ZodRawShape>(
  shape: Shape,
  test: (reply: string, args: z.output<z.ZodObject<Shape>>, isIn: LanguageTest) => boolean,
): z.ZodType<Check> {
  return z.object(shape).transform((args) => (reply: string, isIn: LanguageTest) => test(reply, args, isIn));
}

const count = z.int().min(0);
const text = z.string().trim().min(1);
const relation = z.enum(['less than', 'at least']);
const language = z.enum(Object.keys(LANGUAGES) as Language[]);

const holds = (found: number, how: z.output<typeof relation>, bound: number): boolean =>
  how === 'less than' ? found < bound : found >= bound;
const escaped = (literal: string): string => literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const occurrences = (reply: string, part: string): number => reply.toLowerCase().split(part.toLowerCase()).length - 1;
const hasWord = (reply: string, word: string): boolean =>
  new RegExp(`(?<![\\p{L}\\p{N}_])${escaped(word)}(?![\\p{L}\\p{N}_])`, 'iu').test(reply);

/** The parts between dividers. A divider may open or close the reply, but two in a row leave no parts. */
function divided(reply: string, divider: string): string[] {
  const parts = reply.split(divider).map((part) => part.trim());
  return parts.slice(1, -1).includes('') ? [] : parts.filter((part) => part !== '');
}

function isJson(reply: string): boolean {
  try {
    JSON.parse(reply.trim().replace(/^```(?:json)?|```$/gi, ''));
    return true;
  } catch {
    return false;
  }
}

function hasTitle(line: string): boolean {
  const [start, end] = [line.indexOf('<<'), line.lastIndexOf('>>')];
  return start >= 0 && end > start && /[^<>\s]/.test(line.slice(start, end));
}

function countHighlights(reply: string): number {
  const spans = [/\*[^\n*]*\*/g, /\*\*[^\n*]*\*\*/g].flatMap((pattern) => reply.match(pattern) ?? []);
  return spans.filter((span) => /[^*\s]/.test(span)).length;
}

export const CHECKS = {
  'keywords:existence': check({ keywords: z.array(text).min(1) }, (reply, { keywords }) =>
    keywords.every((keyword) => occurrences(reply, keyword) > 0),
  ),
  'keywords:frequency': check({ keyword: text, relation, frequency: count }, (reply, args) =>
    holds(occurrences(reply, args.keyword), args.relation, args.frequency),
  ),
  'keywords:forbidden_words': check(
    { forbidden_words: z.array(text).min(1) },
    (reply, args) => !args.forbidden_words.some((word) => hasWord(reply, word)),
  ),
  'keywords:letter_frequency': check(
    { letter: text.regex(/^.$/u, 'expected one character'), let_relation: relation, let_frequency: count },
    (reply, args) => holds(occurrences(reply, args.letter), args.let_relation, args.let_frequency),
  ),
  'language:response_language': check({ language }, (reply, args, isIn) => isIn(reply, args.language)),
  'length_constraints:number_sentences': check({ relation, num_sentences: count }, (reply, args) =>
    holds(countSentences(reply), args.relation, args.num_sentences),
  ),
  'length_constraints:number_words': check({ relation, num_words: count }, (reply, args) =>
    holds(countWords(reply), args.relation, args.num_words),
  ),
  'length_constraints:number_paragraphs': check(
    { num_paragraphs: count.min(1) },
    (reply, args) => divided(reply, '***').length === args.num_paragraphs,
  ),
  'length_constraints:nth_paragraph_first_word': check(
    { num_paragraphs: count.min(1), nth_paragraph: count.min(1), first_word: text },
    (reply, args) => {
      const paragraphs = reply.split('\n\n').filter((paragraph) => paragraph.trim() !== '');
      const [, word] = /^\s*['"]*([^\s.,?!'"]*)/.exec(paragraphs[args.nth_paragraph - 1] ?? '') ?? [];
      return paragraphs.length === args.num_paragraphs && word?.toLowerCase() === args.first_word.toLowerCase();
    },
  ),
  'detectable_content:number_placeholders': check(
    { num_placeholders: count },
    (reply, args) => countMatches(reply, /\[[^[\]\n]*\]/g) >= args.num_placeholders,
  ),
  'detectable_content:postscript': check({ postscript_marker: text }, (reply, args) =>
    new RegExp(escaped(args.postscript_marker).replace(/\\\.(?!$)/g, '\\.\\s?'), 'i').test(reply),
  ),
  'detectable_format:number_bullet_lists': check(
    { num_bullets: count },
    (reply, args) => reply.split('\n').filter((line) => /^\s*(?:-|\*[^*])/.test(line)).length === args.num_bullets,
  ),
  'detectable_format:constrained_response': check({}, (reply) => {
    // Giving every option is not choosing one.
    return new Set(reply.match(/My answer is (?:yes|no|maybe)\./g)).size === 1;
  }),
  'detectable_format:number_highlighted_sections': check(
    { num_highlights: count },
    (reply, args) => countHighlights(reply) >= args.num_highlights,
  ),
  'detectable_format:multiple_sections': check(
    { section_spliter: text, num_sections: count },
    (reply, args) =>
      countMatches(reply, new RegExp(`${escaped(args.section_spliter)}\\s?\\d`, 'g')) >= args.num_sections,
  ),
  'detectable_format:json_format': check({}, isJson),
  'detectable_format:title': check({}, (reply) => reply.split('\n').some(hasTitle)),
  'combination:two_responses': check({}, (reply) => {
    const parts = divided(reply, '******');
    return parts.length === 2 && parts[0] !== parts[1];
  }),
  'combination:repeat_prompt': check({ prompt_to_repeat: text }, (reply, args) => {
    const [said, prompt] = [reply.trim().toLowerCase(), args.prompt_to_repeat.toLowerCase()];
    // The instruction is to repeat the request and then answer it.
    return said.startsWith(prompt) && said.length > prompt.length;
  }),
  'startend:end_checker': check({ end_phrase: text }, (reply, args) => {
    const [said, phrase] = [reply.trim().toLowerCase(), args.end_phrase.toLowerCase()];
    return said.includes(phrase) && /^"*$/.test(said.slice(said.lastIndexOf(phrase) + phrase.length));
  }),
  'startend:quotation': check({}, (reply) => /^".*"$/s.test(reply.trim())),
  'change_case:capital_word_frequency': check({ capital_relation: relation, capital_frequency: count }, (reply, args) =>
    holds(countCapitalWords(reply), args.capital_relation, args.capital_frequency),
  ),
  'change_case:english_capital': check({}, (reply, _, isIn) => isUpperCase(reply) && isIn(reply, 'en')),
  'change_case:english_lowercase': check({}, (reply, _, isIn) => isLowerCase(reply) && isIn(reply, 'en')),
  'punctuation:no_comma': check({}, (reply) => !reply.includes(',')),
};

export const INSTRUCTION_IDS = Object.keys(CHECKS) as (keyof typeof CHECKS)[];
