/** A turn in the AI SDK's terms, whole or as a stream. */
import type {
  LanguageModelV4,
  LanguageModelV4Content,
  LanguageModelV4GenerateResult,
  LanguageModelV4StreamPart,
  LanguageModelV4ToolCall,
} from '@ai-sdk/provider';
import { readImages, type ServedModel, type Turn, type TurnContext } from '@temperkit/gateway/internal';
import { readCall } from './call.ts';
import { takeStep } from './step.ts';

const FINISH_REASONS = { stop: 'stop', length: 'length', tool_calls: 'tool-calls' } as const;

const callsOf = ({ message }: Turn): LanguageModelV4ToolCall[] =>
  (message.tool_calls ?? []).map(({ id, function: { name, arguments: input } }) => ({
    type: 'tool-call',
    toolCallId: id,
    toolName: name,
    input,
    providerMetadata: { temperkit: { arguments: input } },
  }));

function endOf({ finishReason, usage }: Turn): Pick<LanguageModelV4GenerateResult, 'finishReason' | 'usage'> {
  const { inputTokens, outputTokens, thinkingTokens } = usage;
  return {
    finishReason: { unified: FINISH_REASONS[finishReason], raw: finishReason },
    usage: {
      inputTokens: { total: inputTokens, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
      outputTokens: { total: outputTokens, text: outputTokens - thinkingTokens, reasoning: thinkingTokens },
    },
  };
}

function contentOf(turn: Turn): LanguageModelV4Content[] {
  const { reasoning_content: thinking = '', content } = turn.message;
  const texts = [{ type: 'reasoning', text: thinking } as const, { type: 'text', text: content } as const];
  return [...texts.filter(({ text }) => text), ...callsOf(turn)];
}

/** Sends each run of thinking or of response as a block, and then the calls. */
async function sendTurn(
  take: (onDelta: TurnContext['onDelta']) => Promise<Turn>,
  send: (part: LanguageModelV4StreamPart) => void,
): Promise<void> {
  let block: { kind: 'reasoning' | 'text'; id: string } | undefined;
  let blocks = 0;
  const endBlock = (): void => block && send({ type: `${block.kind}-end`, id: block.id });
  const turn = await take(({ type, text }) => {
    const kind = type === 'thinking' ? 'reasoning' : 'text';
    if (block?.kind !== kind) {
      endBlock();
      block = { kind, id: String(blocks++) };
      send({ type: `${kind}-start`, id: block.id });
    }
    send({ type: `${kind}-delta`, id: block.id, delta: text });
  }).finally(endBlock);
  for (const call of callsOf(turn)) send(call);
  send({ type: 'finish', ...endOf(turn) });
}

export function createLanguageModel(
  modelId: string,
  load: (signal: AbortSignal) => Promise<ServedModel>,
): LanguageModelV4 {
  return {
    specificationVersion: 'v4',
    provider: 'temperkit',
    modelId,
    // Otherwise the SDK would download whatever a prompt names.
    supportedUrls: { '*/*': [/^/] },

    async doGenerate(call) {
      const { request, warnings } = readCall(call);
      const { abortSignal: signal = new AbortController().signal } = call;
      await readImages(request.messages, signal);
      const turn = await takeStep(await load(signal), request, signal);
      return { content: contentOf(turn), ...endOf(turn), warnings };
    },

    async doStream(call) {
      const { request, warnings } = readCall(call);
      const cancelled = new AbortController();
      const signal = AbortSignal.any([cancelled.signal, call.abortSignal ?? cancelled.signal]);
      await readImages(request.messages, signal);
      const model = await load(signal);
      const stream = new ReadableStream<LanguageModelV4StreamPart>({
        async start(controller) {
          const send = (part: LanguageModelV4StreamPart): void => {
            if (!signal.aborted) controller.enqueue(part);
          };
          send({ type: 'stream-start', warnings });
          await sendTurn((onDelta) => takeStep(model, request, signal, onDelta), send).catch((error: unknown) =>
            send({ type: 'error', error }),
          );
          signal.throwIfAborted();
          controller.close();
        },
        cancel: (reason) => cancelled.abort(reason),
      });
      return { stream };
    },
  };
}
