import { InputError } from '@temperkit/core';
import { argumentText, inCallOrder } from '../tool-calls.ts';
import { renderArguments } from './arguments.ts';
import { element, message, openTag, plain, type Segment, type XtmlSegment } from './elements.ts';
import { declareTools, stateEffort, stateResponseFormat, stateToolChoice } from './options.ts';
import { type CheckedMessage, checkRequest, type XtmlRequest } from './request.ts';

/** A request's segments, part by part and in order. */
export interface Layout {
  tools: Segment[];
  effort: Segment[];
  /** One entry for each message of the request. */
  messages: Segment[][];
  /** The options that hold for the next turn only. */
  options: Segment[];
  opening: Segment[];
}

function contentOf({ content }: CheckedMessage): Segment[] {
  return typeof content === 'string' ? plain(content) : (content ?? []).flatMap(({ text }) => plain(text));
}

function channelsOf(turn: CheckedMessage, thinking: boolean, place: string): Segment[] {
  const reasoning = turn.reasoning_content || turn.reasoning || '';
  const calls = (turn.tool_calls ?? []).flatMap(({ function: call }, index) => {
    const text = argumentText(call.arguments, `${place}.tool_calls[${index}]`);
    return element('call', { tool: call.name, index: String(index + 1) }, renderArguments(text));
  });
  return [
    ...(thinking ? element('think', {}, plain(reasoning.trim() === '' ? '' : reasoning)) : []),
    ...element('response', {}, contentOf(turn)),
    ...(calls.length > 0 ? element('tools', {}, calls) : []),
  ];
}

function renderMessages(turns: readonly CheckedMessage[], thinking: boolean): Segment[][] {
  let calls: CheckedMessage['tool_calls'];
  let results = 0;
  return inCallOrder(turns).map((turn, index) => {
    const { role } = turn;
    const name = turn.name || undefined;
    if (role === 'system' && turn.tools?.length) return declareTools(turn.tools, 'later');
    if (role === 'system' || role === 'user') return message({ role, name }, contentOf(turn));
    if (role === 'assistant') {
      [calls, results] = [turn.tool_calls, 0];
      return message({ role, name }, channelsOf(turn, thinking, `messages[${index}]`));
    }
    if (role !== 'tool') return [];
    const tool = turn.name ?? calls?.[results]?.function.name;
    if (tool === undefined) {
      throw new InputError(
        `messages[${index}] is a tool result that answers no call. Give it the "tool_call_id" of a call in the last ` +
          'assistant message, or a "name".',
      );
    }
    return message({ role, tool, index: String(++results) }, contentOf(turn));
  });
}

export function layOut(input: XtmlRequest): Layout {
  const { messages, tools, thinking, thinking_effort: effort, ...request } = checkRequest(input);
  return {
    tools: tools?.length ? declareTools(tools, 'first') : [],
    effort: thinking && effort ? stateEffort(effort) : [],
    messages: renderMessages(messages, thinking),
    options: [...stateToolChoice(request.tool_choice), ...stateResponseFormat(request.response_format)],
    opening: request.add_generation_prompt
      ? [...openTag('message', { role: 'assistant' }), ...openTag(thinking ? 'think' : 'response')]
      : [],
  };
}

/**
 * Writes a chat request in XTML, Kimi K3's chat format.
 *
 * Tokenise each segment on its own. Joined into one string they are ambiguous, since content may spell a marker.
 */
export function renderXtml(request: XtmlRequest): XtmlSegment[] {
  const { tools, effort, messages, options, opening } = layOut(request);
  return [tools, effort, ...messages, options, opening].flat().map(({ text, special }) => ({ text, special }));
}
