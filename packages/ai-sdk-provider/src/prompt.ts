/** The AI SDK's prompt as messages. */
import {
  type LanguageModelV4FilePart,
  type LanguageModelV4Message,
  type LanguageModelV4Prompt,
  type LanguageModelV4ToolCallPart,
  type LanguageModelV4ToolResultOutput,
  UnsupportedFunctionalityError,
} from '@ai-sdk/provider';
import {
  type AssistantMessage,
  type Image,
  type Message,
  sortedJson,
  type ToolCall,
  tryParseJson,
} from '@temperkit/core';
import { contentOf, conversationOf, unreadImage } from '@temperkit/gateway/internal';

function refuse({ type, mediaType }: { type: string; mediaType?: string }, where: string): never {
  throw new UnsupportedFunctionalityError({
    functionality: `${type} parts`,
    message: `${where} has a ${type} part${mediaType ? ` (${mediaType})` : ''}, and temperkit's models read only text and the data of images. Leave it out, or give it so.`,
  });
}

/** No URL is fetched, as with `serve`. */
function partOf(part: { type: string; text?: string } | LanguageModelV4FilePart, where: string): string | Image {
  if ('text' in part && part.text !== undefined) return part.text;
  if (!('data' in part) || !part.mediaType.startsWith('image') || part.data.type !== 'data') return refuse(part, where);
  const { data } = part.data;
  return unreadImage(`data:;base64,${typeof data === 'string' ? data : Buffer.from(data).toString('base64')}`);
}

function resultOf(output: LanguageModelV4ToolResultOutput, tool: string): (string | Image)[] {
  if (output.type === 'execution-denied') return [output.reason ?? 'The call was denied, and did not run.'];
  if (output.type === 'json' || output.type === 'error-json') return [JSON.stringify(output.value)];
  return output.type === 'content' ? output.value.map((part) => partOf(part, `A result of ${tool}`)) : [output.value];
}

/**
 * The SDK parses arguments, which loses their spacing and the spelling of their numbers. In training a model reads its
 * calls as it wrote them, so that text travels with the call, and is used unless the input was changed since.
 */
function callOf({ toolCallId, toolName, input, providerOptions }: LanguageModelV4ToolCallPart): ToolCall {
  const [written, parsed] = [providerOptions?.temperkit?.arguments, JSON.stringify(input ?? {})];
  // For arguments that are not JSON, the SDK's input is an empty object.
  const isSame =
    typeof written === 'string' && sortedJson(tryParseJson(written) ?? {}) === sortedJson(JSON.parse(parsed));
  return { id: toolCallId, type: 'function', function: { name: toolName, arguments: isSame ? written : parsed } };
}

function messagesOf({ role, content }: LanguageModelV4Message): Message[] {
  if (role === 'system') return [{ role, content }];
  if (role === 'user') return [{ role, ...contentOf(content.map((part) => partOf(part, 'A user message'))) }];
  if (role === 'tool') {
    return content.map((part) =>
      part.type === 'tool-result'
        ? { role, tool_call_id: part.toolCallId, ...contentOf(resultOf(part.output, part.toolName)) }
        : refuse(part, 'A tool message'),
    );
  }
  const message: AssistantMessage = { role, content: '' };
  for (const part of content) {
    if (part.type === 'text') message.content += part.text;
    else if (part.type === 'tool-call') message.tool_calls = [...(message.tool_calls ?? []), callOf(part)];
    else if (part.type !== 'reasoning') refuse(part, 'An assistant message');
    else if (part.text) message.reasoning_content = (message.reasoning_content ?? '') + part.text;
  }
  return [message];
}

export const readPrompt = (prompt: LanguageModelV4Prompt): Message[] => conversationOf(prompt.flatMap(messagesOf));
