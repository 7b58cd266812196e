/** A template's own way with tools, found by rendering a call and reading it back. Nothing goes by a model's name. */
import type { AssistantMessage, Message, ToolSpec } from '@temperkit/core';
import { PROBE } from '../markup.ts';
import { literalOf } from '../python/literal.ts';
import { type ChatTemplate, orEmpty, writtenAs } from '../template.ts';
import type { MarkupTokenizer } from '../tokenizer.ts';
import {
  CALLS_WITHOUT_TEXT,
  callsAsText,
  NINE_CHARACTER_IDS,
  REPLY_BEFORE_USER,
  SPACE_FOR_EMPTY_REPLY,
} from './adapter.ts';
import { callList, granite } from './call-list.ts';
import { type Convention, placesInText } from './convention.ts';
import { functionMarkup } from './function-markup.ts';
import { hermes } from './hermes.ts';
import { llama } from './llama.ts';
import { MISTRAL_CALLS, mistral } from './mistral.ts';
import { barePythonCalls, pythonCalls } from './python-calls.ts';

const CONVENTIONS = [
  hermes,
  functionMarkup,
  llama,
  granite,
  callList(MISTRAL_CALLS),
  mistral,
  pythonCalls,
  barePythonCalls,
];

export interface NativeTools {
  convention: Convention;
  /** Jinja for what the template cannot express. Empty if it needs no help. */
  adapter: string;
  writesIds: boolean;
}

const NAME = 'temperkit_tool';
const ID = 'temperkit';
/** The backslash shows whether strings are escaped. */
const ARGUMENTS = '{"a": "b\\\\n"}';
const PARAMETERS = { type: 'object', properties: { a: { type: 'string', description: 'a' } }, required: ['a'] };
const TOOL = {
  type: 'function',
  function: { name: NAME, description: 'a', parameters: PARAMETERS },
} satisfies ToolSpec;
const QUESTION: Message = { role: 'user', content: 'a' };
const RESULT: Message = { role: 'tool', content: PROBE, name: NAME, tool_call_id: ID };

const calling = (count: number): AssistantMessage => ({
  role: 'assistant',
  content: '',
  tool_calls: Array(count).fill({ id: ID, type: 'function', function: { name: NAME, arguments: ARGUMENTS } }),
});

/** Undefined if the template does not declare tools and write results, or writes calls in no convention known here. */
export function findNativeTools(own: ChatTemplate, tokenizer: MarkupTokenizer): NativeTools | undefined {
  const template = own.adapted('', (text) => literalOf(text) ?? null);
  const prompt = (...turns: Message[]): string => orEmpty(() => template.renderPrompt([QUESTION, ...turns], [TOOL]));
  const [declared, answered] = [prompt(), prompt(calling(1), RESULT)];
  if (!declared.includes(NAME) || !answered.includes(PROBE)) return undefined;

  const written = (count: number): string =>
    orEmpty(() => writtenAs((messages) => template.renderHistory(messages, [TOOL]), [QUESTION], calling(count)));
  const readsBack = (convention: Convention, text: string, count: number): boolean => {
    const blocks = convention.read({ text, placesOf: (tag) => placesInText(text, tag) }, [TOOL]);
    const calls = blocks.flatMap((block) => block.calls);
    return calls.length === count && calls.every((call) => call.name === NAME && call.arguments === ARGUMENTS);
  };
  const one = written(1);
  const writesCalls = one.includes(NAME);
  const isToken = (tag: string): boolean => tokenizer.toolTagId(tag) !== undefined;
  const convention = CONVENTIONS.find((each) =>
    writesCalls ? readsBack(each, one, 1) : each.isAskedFor?.(declared, isToken),
  );
  if (!convention) return undefined;

  const writesAll = writesCalls && readsBack(convention, written(2), 2);
  if (!writesAll && !convention.jinja) return undefined;
  const writesIds = new RegExp(`${ID}(?!_)`).test(one);
  const parts = [
    writesIds && NINE_CHARACTER_IDS,
    !prompt(calling(1), RESULT, QUESTION) && REPLY_BEFORE_USER,
    !prompt({ role: 'assistant', content: '' }, QUESTION) && SPACE_FOR_EMPTY_REPLY,
    !prompt({ ...calling(1), content: 'a' }, RESULT) && CALLS_WITHOUT_TEXT,
    !writesAll && callsAsText(convention.jinja ?? '', writesCalls ? 1 : 0),
  ];
  return { convention, adapter: parts.filter(Boolean).join('\n'), writesIds };
}
