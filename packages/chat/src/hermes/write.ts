import { at, type Json, type Message, parseInput, type ToolSpec } from '@temperkit/core';
import type { ChatTemplate } from '../template.ts';
import type { MarkupTokenizer } from '../tokenizer.ts';
import { argumentText, escapedSpecs, inCallOrder, mapTexts, toolCallsSchema } from '../tool-calls.ts';
import { RESULT_CLOSE, RESULT_OPEN } from '../tool-tags.ts';
import { declareTools, type ToolDeclaration } from './declaration.ts';
import { type CallStyle, NAME_SLOT, probeSupport, SLOTS, type ToolSupport, withBlocks } from './support.ts';

/** Written here for every template: given text, many would quote it, and given an object, all would respell its numbers. */
function writeCalls(
  calls: unknown,
  place: string,
  style: () => CallStyle,
  escapeText: (text: string) => string,
): string[] {
  return parseInput(toolCallsSchema, calls ?? [], place).map(({ function: call }) =>
    style().block.replace(SLOTS, (slot) =>
      escapeText(slot === NAME_SLOT ? JSON.stringify(call.name) : argumentText(call.arguments, place) || '{}'),
    ),
  );
}

/** Returns the template that writes a conversation with these tools, and the calls and results in it. */
export function teachTools(
  template: ChatTemplate,
  tokenizer: MarkupTokenizer,
  isGiven: boolean,
  declaration: ToolDeclaration = 'schemas',
): (tools?: readonly ToolSpec[]) => ChatTemplate {
  const escapeText = (text: string): string => tokenizer.escapeToolTags(tokenizer.escape(text));
  let probed: ToolSupport | undefined;
  const support = (): ToolSupport => {
    probed ??= probeSupport(template, isGiven);
    return probed;
  };

  const writeTurns = (messages: readonly Message[], hasTools: boolean): Message[] => {
    const calls = messages.map((message, index) =>
      message.role === 'assistant' && message.tool_calls
        ? writeCalls(message.tool_calls, `messages[${index}].tool_calls`, () => support().calls, escapeText)
        : [],
    );
    const plain = template.escape(inCallOrder(messages));
    if (!hasTools && calls.every((blocks) => blocks.length === 0)) return plain;

    const turns: Message[] = [];
    let expectsResults = hasTools;
    let results: Message | undefined;
    for (const [index, turn] of plain.map((message) => mapTexts(message, tokenizer.escapeToolTags)).entries()) {
      const blocks = at(calls, index);
      if (turn.role === 'assistant') expectsResults = hasTools || blocks.length > 0;
      const wraps = turn.role === 'tool' && expectsResults && !support().writesResults;
      const text = wraps ? `${RESULT_OPEN}\n${turn.content}\n${RESULT_CLOSE}` : turn.content;
      // Results, and a user's words after them, make one turn, since many templates insist that roles alternate.
      if (results && (wraps || turn.role === 'user')) results.content += `\n${text}`;
      else {
        results = wraps ? { role: 'user', content: text } : undefined;
        turns.push(results ?? { ...turn, content: withBlocks(text, blocks, support().calls) });
      }
    }
    return turns;
  };

  return (tools) => {
    const specs = escapedSpecs(tools, escapeText);
    const declared: Json | undefined =
      specs.length > 0 && support().declares ? specs.map((spec) => JSON.parse(spec)) : undefined;
    return {
      ...template,
      escape(messages) {
        const turns = writeTurns(messages, specs.length > 0);
        const [first, ...rest] = turns;
        if (!first || specs.length === 0 || declared) return turns;
        return first.role === 'system'
          ? [{ ...first, content: declareTools(declaration, specs, first.content) }, ...rest]
          : [{ role: 'system', content: declareTools(declaration, specs) }, ...turns];
      },
      renderPrompt: (escaped) => template.renderPrompt(escaped, declared),
      renderHistory: (escaped) => template.renderHistory(escaped, declared),
    };
  };
}
