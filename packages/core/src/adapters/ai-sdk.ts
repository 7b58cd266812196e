import { InputError, OutageError } from '../errors.ts';
import { imagesOf, partsOf } from '../images.ts';
import type {
  AssistantMessage,
  ChatModel,
  ChatResponse,
  Effort,
  Json,
  Message,
  ResponseFormat,
  ToolCall,
} from '../messages.ts';
import { emptyIfAborted } from './aborted.ts';
import { dataOf } from './images.ts';

/** Version 2 of the specification gives bare values where later ones give objects. */
type TokenCount = number | { total?: number } | undefined;

interface Generation {
  content: { type: string; text?: string; toolCallId?: string; toolName?: string; input?: unknown }[];
  /** The part of the text that is the JSON asked for, where there is other text too. */
  structuredOutputText?: string;
  finishReason: string | { unified: string };
  usage: { inputTokens?: TokenCount; outputTokens?: TokenCount };
}

/** The part of an AI SDK language model that is used. */
export interface AiSdkModel {
  readonly specificationVersion: string;
  readonly modelId: string;
  doGenerate(options: { prompt: unknown[] }): PromiseLike<Generation>;
}

export interface AiSdkOptions {
  /** Before AI SDK 7 each provider has its own setting for effort, so a request with one needs this function. */
  providerOptions?: (request: { effort?: Effort }) => { readonly [provider: string]: { readonly [key: string]: Json } };
}

const SPECIFICATIONS = ['v2', 'v3', 'v4'];

/** A model's arguments need not be JSON. Those that are not go back as the text that it wrote. */
function parseArguments(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Each version of the specification has a shape of its own for an image, and another for one in a result. */
function toParts(message: Message, version: string): unknown[] {
  return partsOf(message).map((part) => {
    if (typeof part === 'string') return { type: 'text', text: part };
    const { mediaType, base64: data } = dataOf(part);
    if (version === 'v4') return { type: 'file', mediaType, data: { type: 'data', data } };
    return { type: message.role !== 'tool' ? 'file' : version === 'v3' ? 'image-data' : 'media', mediaType, data };
  });
}

function toPrompt(messages: readonly Message[], version: string): unknown[] {
  const toolNames = new Map<string, string>();
  return messages.map((message, index) => {
    const { role, content } = message;
    if (message.role === 'assistant') {
      const parts: unknown[] = [];
      if (message.reasoning_content) parts.push({ type: 'reasoning', text: message.reasoning_content });
      if (content) parts.push({ type: 'text', text: content });
      for (const { id, function: call } of message.tool_calls ?? []) {
        toolNames.set(id, call.name);
        parts.push({ type: 'tool-call', toolCallId: id, toolName: call.name, input: parseArguments(call.arguments) });
      }
      return { role, content: parts };
    }
    const hasImages = imagesOf(message).length > 0;
    if (role === 'system' && hasImages)
      throw new InputError(`messages[${index}]: the AI SDK has no images in a system message.`);
    if (message.role !== 'tool') {
      const parts = hasImages ? toParts(message, version) : [{ type: 'text', text: content }];
      return { role, content: role === 'system' ? content : parts };
    }
    const toolCallId = message.tool_call_id ?? '';
    const toolName = toolNames.get(toolCallId);
    if (toolName === undefined) {
      throw new InputError(
        `messages[${index}] answers no earlier tool call. Set its "tool_call_id" to that call's id.`,
      );
    }
    const output = hasImages ? { type: 'content', value: toParts(message, version) } : { type: 'text', value: content };
    return { role, content: [{ type: 'tool-result', toolCallId, toolName, output }] };
  });
}

/** Whether a schema is enforced is up to the provider's own options. */
function toFormat(format: ResponseFormat): unknown {
  if (format.type !== 'json_schema') return { type: format.type === 'text' ? 'text' : 'json' };
  return { type: 'json', name: format.json_schema.name, schema: format.json_schema.schema };
}

function readGeneration({ content, structuredOutputText, finishReason, usage }: Generation): ChatResponse {
  const partsOf = (type: string): Generation['content'] => content.filter((part) => part.type === type);
  const textOf = (type: string): string => partsOf(type).reduce((text, part) => text + (part.text ?? ''), '');
  const total = (count: TokenCount): number => (typeof count === 'object' ? count.total : count) ?? 0;
  const calls = partsOf('tool-call').map(
    ({ toolCallId = '', toolName = '', input }): ToolCall => ({
      id: toolCallId,
      type: 'function',
      function: { name: toolName, arguments: String(input) },
    }),
  );
  const message: AssistantMessage = { role: 'assistant', content: structuredOutputText ?? textOf('text') };
  if (textOf('reasoning')) message.reasoning_content = textOf('reasoning');
  if (calls.length > 0) message.tool_calls = calls;
  const reason = typeof finishReason === 'string' ? finishReason : finishReason.unified;
  if (reason === 'interrupted') throw new OutageError("The provider's reply broke off before its end.");
  const ended = calls.length > 0 ? 'tool_calls' : 'stop';
  return {
    message,
    finishReason: reason === 'length' ? 'length' : ended,
    usage: { inputTokens: total(usage.inputTokens), outputTokens: total(usage.outputTokens) },
  };
}

/** A `ChatModel` over a provider's model for AI SDK 5, 6 or 7. It calls the model directly, so nothing is retried. */
export function fromAiSdk(model: AiSdkModel, { providerOptions }: AiSdkOptions = {}): ChatModel {
  if (!SPECIFICATIONS.includes(model.specificationVersion)) {
    throw new InputError(
      `fromAiSdk: the model's specificationVersion is ${model.specificationVersion}, not ${SPECIFICATIONS.join(' or ')}. ` +
        'Pass a model object from a provider for AI SDK 5, 6 or 7.',
    );
  }
  const takesEffort = model.specificationVersion === 'v4';
  return {
    complete: ({ messages, tools, responseFormat, effort, temperature, topP, topK, maxTokens, seed, signal }) =>
      emptyIfAborted(signal, async () => {
        if (effort && !takesEffort && !providerOptions) {
          throw new InputError(
            `${model.modelId}: "effort" is set differently for each provider. Give fromAiSdk a "providerOptions" function.`,
          );
        }
        const specs = tools?.map(({ function: { name, description, parameters } }) => ({
          type: 'function',
          name,
          description,
          inputSchema: parameters ?? { type: 'object', properties: {} },
        }));
        const call = {
          prompt: toPrompt(messages, model.specificationVersion),
          tools: specs?.length ? specs : undefined,
          responseFormat: responseFormat && toFormat(responseFormat),
          maxOutputTokens: maxTokens,
          temperature,
          topP,
          topK,
          seed,
          ...(takesEffort && { reasoning: effort }),
          abortSignal: signal,
          providerOptions: providerOptions?.({ effort }),
        };
        return readGeneration(await model.doGenerate(call));
      }),
  };
}
