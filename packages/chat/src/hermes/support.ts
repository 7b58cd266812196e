/** How much a template knows of tools, found by rendering stand-ins. What it does not know is written for it. */
import { type AssistantMessage, InputError, type Json, type Message } from '@temperkit/core';
import { readMembers } from '../json-text.ts';
import { PROBE } from '../markup.ts';
import { type ChatTemplate, orEmpty } from '../template.ts';
import { CALL_CLOSE, CALL_OPEN, RESULT_OPEN } from '../tool-tags.ts';

/** Where a call's name, as a JSON string, and its arguments go in a block. */
export const NAME_SLOT = '"temperkit_name"';
export const ARGUMENTS_SLOT = '7357001';
export const SLOTS = new RegExp(`(${NAME_SLOT}|${ARGUMENTS_SLOT})`, 'g');

/** How a reply's calls are spelled. All but the block is white space. */
export interface CallStyle {
  block: string;
  /** Before the first block: in a reply with no text, and after its text. */
  lead: string;
  afterText: string;
  between: string;
  trail: string;
}

export interface ToolSupport {
  declares: boolean;
  writesResults: boolean;
  calls: CallStyle;
}

export const HERMES: CallStyle = {
  block: `${CALL_OPEN}\n{"name": ${NAME_SLOT}, "arguments": ${ARGUMENTS_SLOT}}\n${CALL_CLOSE}`,
  lead: '',
  afterText: '\n',
  between: '\n',
  trail: '',
};

export function withBlocks(text: string, blocks: readonly string[], style: CallStyle): string {
  if (blocks.length === 0) return text;
  return (text ? text + style.afterText : style.lead) + blocks.join(style.between) + style.trail;
}

const SYSTEM: Message = { role: 'system', content: 's' };
const QUESTION: Message = { role: 'user', content: 'a' };
const PARAMETERS = { type: 'object', properties: { a: { type: 'string', description: 'a' } }, required: ['a'] };
const TOOLS: Json = [{ type: 'function', function: { name: PROBE, description: 'a', parameters: PARAMETERS } }];
const NAME: string = JSON.parse(NAME_SLOT);
const CALL_ID = 'call00001';
const RESULT: Message = { role: 'tool', content: PROBE, name: NAME, tool_call_id: CALL_ID };

/** A number reads the same whether the template prints it or passes it through `tojson`. */
const reply = (content: string, calls = 0): AssistantMessage => {
  const call = { id: CALL_ID, type: 'function', function: { name: NAME, arguments: Number(ARGUMENTS_SLOT) } };
  return { role: 'assistant', content, ...(calls > 0 && { tool_calls: Array(calls).fill(call) }) };
};

function wrapsResults(template: ChatTemplate): boolean {
  const answered = [QUESTION, reply('b'), { role: 'tool', content: PROBE } as const];
  const [before = '', after] = orEmpty(() => template.renderPrompt(answered)).split(PROBE);
  return after !== undefined && before.trimEnd().endsWith(RESULT_OPEN);
}

/** Of a model's own template. One with another convention counts as knowing nothing. */
function ownSupport(template: ChatTemplate): ToolSupport {
  const declared = orEmpty(() => template.renderPrompt([QUESTION], TOOLS));
  const declares = [PROBE, CALL_OPEN, '"arguments"'].every((part) => declared.includes(part));
  return { declares, writesResults: wrapsResults(template), calls: HERMES };
}

/** The style of a template's calls, if they are blocks that `parseReplyWithCalls` can read. */
function readCallStyle(template: ChatTemplate): CallStyle | undefined {
  const render = (message: Message): string => orEmpty(() => template.renderHistory([QUESTION, message]));
  const [opening = '', closing = ''] = render(reply(PROBE)).split(PROBE);
  const written = (message: Message): string => {
    const text = render(message);
    return text.slice(opening.length, text.length - closing.length);
  };
  const [, lead = '', block = '', body = '', trail = ''] =
    new RegExp(`^(\\s*)(${CALL_OPEN}(.*)${CALL_CLOSE})(\\s*)$`, 's').exec(written(reply('', 1))) ?? [];
  const fields = new Map(readMembers(body));
  const given = fields.get('arguments') ?? fields.get('parameters');
  if (fields.size !== 2 || fields.get('name') !== NAME_SLOT || given !== ARGUMENTS_SLOT) return undefined;

  // A template may drop the text beside a call, or every call but the first. Those are written all the same.
  const [beforeBlock = '', between, ...rest] = written(reply(PROBE, 2)).split(block);
  const afterText = beforeBlock.split(PROBE)[1] ?? HERMES.afterText;
  const style = { block, lead, afterText, between: rest.length > 0 ? (between ?? '') : HERMES.between, trail };
  return (style.afterText + style.between).trim() === '' ? style : undefined;
}

/** Of a template that the user gave. Whatever it writes of tools stands, or it is refused. */
function givenSupport(template: ChatTemplate): ToolSupport {
  const refuse = (reason: string): never => {
    throw new InputError(`${template.origin}: the chat template cannot be used with tools, since ${reason}`);
  };
  const [alone, ...withSystem] = [[QUESTION], [SYSTEM, QUESTION]]
    .filter((messages) => messages.length === 1 || orEmpty(() => template.renderPrompt(messages)))
    .map((messages) => template.renderPrompt(messages, TOOLS) !== template.renderPrompt(messages));
  const declares = alone === true;
  if (withSystem.includes(!declares)) {
    refuse(`it declares them only ${declares ? 'without' : 'with'} a system message. Have it declare them either way.`);
  }

  const called = (calls: number): string => orEmpty(() => template.renderHistory([QUESTION, reply('', calls)]));
  const writesCalls = called(1) !== called(0);
  if (!declares && !writesCalls) return ownSupport(template);
  const unreadable =
    'it writes a call in a way that could not be read back from a reply. ' +
    `Have it write ${CALL_OPEN}{"name": …, "arguments": …}${CALL_CLOSE}, or leave "tool_calls" out of it.`;
  const calls = writesCalls ? (readCallStyle(template) ?? refuse(unreadable)) : HERMES;

  const own = orEmpty(() => template.renderPrompt([QUESTION, reply('', 1), RESULT]));
  const inText = reply(writesCalls ? withBlocks('', [calls.block], calls) : '');
  const writesResults = own.includes(PROBE);
  if (writesResults && own !== orEmpty(() => template.renderPrompt([QUESTION, inText, RESULT]))) {
    refuse(
      'it reads "tool_calls" to write the rest of the conversation. Have it write a result from that message alone.',
    );
  }
  return { declares, writesResults, calls };
}

export const probeSupport = (template: ChatTemplate, isGiven: boolean): ToolSupport =>
  isGiven ? givenSupport(template) : ownSupport(template);
