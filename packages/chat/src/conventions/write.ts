/** Has a template write tools, calls and results in its own way. */
import {
  type AssistantMessage,
  at,
  InputError,
  type Message,
  parseInput,
  type ToolCall,
  type ToolSpec,
} from '@temperkit/core';
import { readMembers, typeOfJson } from '../json-text.ts';
import { HELD, hold, release } from '../markup.ts';
import { literalOf } from '../python/literal.ts';
import { mapStrings, type Value } from '../python/values.ts';
import type { ChatTemplate } from '../template.ts';
import type { MarkupTokenizer } from '../tokenizer.ts';
import { argumentText, escapedSpecs, inCallOrder, mapTexts, toolCallsSchema } from '../tool-calls.ts';
import type { NativeTools } from './find.ts';

/** Returns the template that writes a conversation with these tools, and the calls and results in it. */
export function nativeTools(
  own: ChatTemplate,
  tokenizer: MarkupTokenizer,
  { convention, adapter }: NativeTools,
): (tools?: readonly ToolSpec[]) => ChatTemplate {
  const escapeText = (text: string): string => tokenizer.escapeToolTags(tokenizer.escape(text));

  // Servers parse arguments before the template sees them. Text that is no object passes through as a key.
  const argumentsOf = (text: string): Value => {
    const value = typeOfJson(text) === 'object' ? literalOf(text) : undefined;
    return value === undefined ? new Map([[hold(escapeText(text)), 0n]]) : mapStrings(value, escapeText);
  };
  const [before, after] = convention.aroundKey.map((text) => text.replace('{', '\\{'));
  const standIn = new RegExp(`${before}(${HELD})${after}`, 'g');
  const withBrokenArguments = (markup: string): string => markup.replace(standIn, (_, key: string) => release(key));
  const template = own.adapted(adapter, argumentsOf);

  const callsOf = (message: Message, index: number): ToolCall[] => {
    if (message.role !== 'assistant' || !message.tool_calls) return [];
    const place = `messages[${index}].tool_calls`;
    return parseInput(toolCallsSchema, message.tool_calls, place).map(({ id, function: call }) => ({
      id: escapeText(id ?? ''),
      type: 'function',
      function: { name: escapeText(call.name), arguments: argumentText(call.arguments, place) || '{}' },
    }));
  };

  return (tools) => {
    const specs = escapedSpecs(tools, escapeText).map((spec) => JSON.parse(spec));
    const declared = specs.length > 0 ? specs : undefined;
    return {
      ...template,
      escape(messages) {
        const calls = messages.map(callsOf);
        const plain = template.escape(inCallOrder(messages));
        if (!declared && calls.every(({ length }) => length === 0)) return plain;
        return plain.map((message, index) => {
          const tool_calls = at(calls, index);
          return { ...mapTexts(message, tokenizer.escapeToolTags), ...(tool_calls.length > 0 && { tool_calls }) };
        });
      },
      renderPrompt: (escaped) => withBrokenArguments(template.renderPrompt(escaped, declared)),
      renderHistory: (escaped) => withBrokenArguments(template.renderHistory(escaped, declared)),
    };
  };
}

/** Under a convention with no escapes, a value can spell the end of itself. A model must not be trained on such a call. */
export function requireSameCalls(given: AssistantMessage, read: AssistantMessage, place: string): void {
  const outline = ({ tool_calls: calls = [] }: AssistantMessage) =>
    calls.map(({ function: call }) => {
      const members = readMembers(argumentText(call.arguments, place) || '{}');
      return members && [call.name, ...new Set(members.map(([key]) => key))];
    });
  const meant = outline(given);
  // Arguments that were broken to begin with are trained as they stand.
  if (meant.includes(undefined) || JSON.stringify(meant) === JSON.stringify(outline(read))) return;
  throw new InputError(
    `${place} has a call that the chat template writes so that it reads back as another: a name or a value spells the ` +
      "template's own markup. Reword it, or leave the row out.",
  );
}
