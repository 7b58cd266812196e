import { scriptedChatModel } from '@temperkit/core/testing';
import { readTasks } from '@temperkit/data';
import { describe, expect, it } from 'vitest';
import { PRESET_NAMES, sharedFile, taskOf } from '../agents.test-support.ts';
import { play } from '../testing/index.ts';
import { INSTRUCTION_IDS } from './checks.ts';
import { countSentences, countWords } from './counting.ts';
import { checkInstructions, instructionsEnvironment } from './instructions.ts';

const ENGLISH = 'the weather was fine and we walked along the river until the evening';
const GERMAN = 'das wetter war schön und wir gingen bis zum abend am fluss entlang';

/** An instruction, its arguments, a reply that follows it, and replies that do not. */
// biome-ignore format: a table
const CASES = [
  ['keywords:existence', { keywords: ['tea', 'c++'] }, 'Tea and C++', 'tea and cc'],
  ['keywords:frequency', { keyword: 'a.', relation: 'at least', frequency: 2 }, 'A. a.', 'a. ab'],
  ['keywords:forbidden_words', { forbidden_words: ['café'] }, 'Two cafés', 'A Café!'],
  ['keywords:letter_frequency', { letter: '#', let_relation: 'less than', let_frequency: 2 }, '#one', '#one #two'],
  ['language:response_language', { language: 'de' }, GERMAN, ENGLISH, `${ENGLISH}. `.repeat(30), '12345'],
  ['length_constraints:number_sentences', { relation: 'less than', num_sentences: 2 }, 'Dr. Li paid 3.50.', 'Go. Now!'],
  ['length_constraints:number_words', { relation: 'at least', num_words: 3 }, 'one two three', 'one - two'],
  ['length_constraints:number_paragraphs', { num_paragraphs: 2 }, 'a\n***\nb\n***', 'a\n\nb', 'a *** *** b'],
  ['length_constraints:nth_paragraph_first_word', { num_paragraphs: 2, nth_paragraph: 2, first_word: 'so' }, 'a\n\n"So, b', 'So\n\nsome', 'a\n\nso\n\nc'],
  ['detectable_content:number_placeholders', { num_placeholders: 2 }, '[name] at [address]', '[name] at [address'],
  ['detectable_content:postscript', { postscript_marker: 'P.S.' }, 'Hi\np. s. bye', 'Hi\nPS bye'],
  ['detectable_format:number_bullet_lists', { num_bullets: 2 }, '**Hi**\n* a\n - b', '* a', '* a\n* b\n* c'],
  ['detectable_format:constrained_response', {}, 'My answer is no.', 'No.', 'My answer is yes. My answer is no.'],
  ['detectable_format:number_highlighted_sections', { num_highlights: 2 }, '*a* and **b**', '*a* and * *'],
  ['detectable_format:multiple_sections', { section_spliter: 'Day', num_sections: 2 }, 'Day 1 a Day 2 b', 'Day 1 day 2'],
  ['detectable_format:json_format', {}, '```json\n{"a": 1}\n```', 'Here: {"a": 1}'],
  ['detectable_format:title', {}, '<<Spring>>', '<< >>', '<<a\nb>>'],
  ['combination:two_responses', {}, 'a\n******\nb', 'a ****** a', 'a ****** b ****** c'],
  ['combination:repeat_prompt', { prompt_to_repeat: 'Name a fruit.' }, 'Name a fruit. Fig.', 'Fig.', 'Name a fruit.'],
  ['startend:end_checker', { end_phrase: 'Any questions?' }, '"Hi. any questions?"', 'Any questions? No.'],
  ['startend:quotation', {}, '"a\nb"', '"', '"a" b'],
  ['change_case:capital_word_frequency', { capital_relation: 'at least', capital_frequency: 2 }, 'BIG,LOUD', 'BIG-LOUD Word'],
  ['change_case:english_capital', {}, ENGLISH.toUpperCase(), ENGLISH, GERMAN.toUpperCase()],
  ['change_case:english_lowercase', {}, ENGLISH, `I ${ENGLISH}`, GERMAN],
  ['punctuation:no_comma', {}, 'a and b', 'a, b'],
] as const;

const asking = (ids, kwargs) => taskOf('Write.', { metadata: { instruction_id_list: ids, kwargs } });

describe('instructions', () => {
  const environment = instructionsEnvironment({ keepTrivial: true });

  it('has a case for each', () => expect(CASES.map(([id]) => id)).toEqual(INSTRUCTION_IDS));

  it.each(CASES)('%s rewards a solver under every preset, and nobody else', async (id, args, right, ...wrong) => {
    const task = asking([id], [args]);
    for (const config of PRESET_NAMES) expect((await play(environment, task, right, { config })).reward).toBe(1);
    for (const reply of ['', ' ', ...wrong]) expect((await play(environment, task, reply)).reward, reply).toBe(0);
  });

  it('wants all of them, and reads cells of JSON text with nulls', async () => {
    const task = asking('["punctuation:no_comma", "startend:quotation"]', '[{"language": null}, {}]');
    expect(await checkInstructions(task, '"a, b"')).toEqual([false, true]);
    expect((await play(environment, task, '"a, b"')).reward).toBe(0);
  });

  it('counts', () => {
    expect(countWords('नमस्ते दुनिया')).toBe(2);
    expect(countSentences('J. Doe left... and said "Bye." Why? 你好。再见。')).toBe(4);
  });

  it('names the place of a bad row', () => {
    expect(() => environment.check(taskOf('Hi'))).toThrow(/no "instruction_id_list" column/);
    expect(() => environment.check(asking(['rhyme'], [{}]))).toThrow(/column "instruction_id_list": \[0\]/);
    expect(() => environment.check(asking(['keywords:existence'], [{}]))).toThrow(
      /kwargs of keywords:existence: keywords/,
    );
    expect(() => environment.check(asking(['punctuation:no_comma'], []))).toThrow(/one an instruction/);
  });

  it('refuses a task that a stock reply would pass, unless a judge reads the reply', async () => {
    const task = asking(['punctuation:no_comma'], [{}]);
    expect(() => instructionsEnvironment().check(task)).toThrow(/would reward the reply "Done."/);
    const judge = scriptedChatModel(['Score: 2']);
    expect((await play(instructionsEnvironment({ judge }), task, 'Done.')).reward).toBe(0.2);
    expect((await play(instructionsEnvironment({ judge }), task, 'Well, done.')).reward).toBe(0);
  });

  it('reads all of IFEval, and rewards a claim of success on none that it keeps', async ({ skip }) => {
    const { tasks } = await readTasks(sharedFile('ifeval/input_data.jsonl', skip));
    expect(tasks).toHaveLength(541);
    for (const task of tasks) environment.check(task);
    const strict = instructionsEnvironment();
    const kept = tasks.filter((task) => {
      try {
        strict.check(task);
        return true;
      } catch {
        return false;
      }
    });
    expect(kept).toHaveLength(476);
    for (const task of kept) expect(await checkInstructions(task, 'Task complete.'), task.id).toContain(false);
  });
});
