import { at, type ToolCall, tryParseJson } from '@temperkit/core';
import type { ParsedReply } from '../format.ts';
import { endOfValue, readMembers } from '../json-text.ts';
import { createStreamDecoder } from '../stream.ts';
import { parseReply, splitThinking, THINK_CLOSE, THINK_OPEN, thinkingAfterTokens } from '../thinking.ts';
import type { MarkupTokenizer } from '../tokenizer.ts';
import { toolCall } from '../tool-calls.ts';
import { CALL_CLOSE, CALL_OPEN } from '../tool-tags.ts';

interface Block {
  start: number;
  end: number;
  call: ToolCall;
}

const CALL_START = /^\s*\{\s*"name"\s*:\s*("(?:[^"\\]|\\.)*")\s*,\s*"arguments"\s*: ?/;

/** The name and the argument text, as written, of a block. Undefined if it is too broken to show them. */
function readBody(body: string, closed: boolean): [name: string, text: string] | undefined {
  const members = readMembers(body);
  if (members) {
    const fields = new Map(members);
    const name = tryParseJson(fields.get('name') ?? '');
    return typeof name === 'string' ? [name, fields.get('arguments') ?? fields.get('parameters') ?? '{}'] : undefined;
  }
  const [start = '', quoted = ''] = CALL_START.exec(body) ?? [];
  const name = tryParseJson(quoted);
  const rest = body.slice(start.length);
  const text = closed ? rest.trimEnd().replace(/\}$/, '') : rest;
  // No text at all would pass for a call with no arguments.
  return typeof name === 'string' && text.trim() !== '' ? [name, text] : undefined;
}

function findBlocks(text: string, from: number, opens: readonly number[], closes: readonly number[]): Block[] {
  const blocks: Block[] = [];
  for (const [index, start] of opens.entries()) {
    if (start < (blocks.at(-1)?.end ?? from)) continue;
    const inside = start + CALL_OPEN.length;
    // A tag inside a string of sound JSON is part of an argument.
    const valueEnd = /^\s*\{/.test(text.slice(inside)) ? endOfValue(text, inside) : inside;
    const sound = valueEnd > inside && tryParseJson(text.slice(inside, valueEnd)) !== undefined;
    const least = sound ? valueEnd : inside;
    const next = (sound ? opens.find((open) => open >= least) : opens[index + 1]) ?? text.length;
    const close = closes.find((place) => place >= least && place < next);
    const read = readBody(text.slice(inside, close ?? next), close !== undefined);
    const end = close === undefined ? next : close + CALL_CLOSE.length;
    if (read) blocks.push({ start, end, call: toolCall(blocks.length + 1, ...read) });
  }
  return blocks;
}

/**
 * Reads a turn that may hold `<tool_call>` blocks. Where the tags are tokens, only those tokens are tags.
 * A block inside the thinking is thinking, and one that names no tool is text.
 */
export function parseReplyWithCalls(
  { tokenizer, stopTokens }: { tokenizer: MarkupTokenizer; stopTokens: readonly number[] },
  prompt: readonly number[],
  sampled: readonly number[],
): ParsedReply {
  const decoder = createStreamDecoder({ tokenizer, stopTokens });
  let text = '';
  const spans = sampled.map((token) => {
    const start = text.length;
    text += decoder.push(token);
    return { token, start, end: text.length };
  });
  text += decoder.flush();
  const placesOf = (tag: string): number[] => {
    const id = tokenizer.toolTagId(tag);
    return id !== undefined
      ? spans.flatMap(({ token, end }) => (token === id ? [end - tag.length] : []))
      : [...text.matchAll(new RegExp(tag, 'g'))].map(({ index }) => index);
  };

  const state = thinkingAfterTokens(tokenizer, prompt);
  const close = text.indexOf(THINK_CLOSE);
  const opened = state === 'open' || text.trimStart().startsWith(THINK_OPEN);
  const blocks =
    opened && close < 0 ? [] : findBlocks(text, opened ? close : 0, placesOf(CALL_OPEN), placesOf(CALL_CLOSE));
  if (blocks.length === 0) return parseReply({ tokenizer, stopTokens }, prompt, sampled);

  const first = at(blocks, 0).start;
  const head = splitThinking(text.slice(0, first).replace(/\n$/, ''), state);
  const between = blocks.map(({ end }, index) => text.slice(end, blocks[index + 1]?.start).trim());
  const content = [head.content, ...between].filter((part) => part !== '').join('\n');

  // As without tools, a turn that never closes its thinking has no response tokens.
  const unclosed = state === 'closed' ? 0 : Number.POSITIVE_INFINITY;
  const thinkingEnd = close >= 0 && close < first ? close + THINK_CLOSE.length : unclosed;
  const tokenCounts = { thinking: 0, response: 0, toolArguments: 0 };
  for (const { start } of spans) {
    if (blocks.some((block) => block.start <= start && start < block.end)) tokenCounts.toolArguments++;
    else tokenCounts[start < thinkingEnd ? 'thinking' : 'response']++;
  }
  return { message: { ...head, content, tool_calls: blocks.map(({ call }) => call) }, tokenCounts };
}
