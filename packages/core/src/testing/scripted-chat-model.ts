import { TemperkitError } from '../errors.ts';
import type { AssistantMessage, ChatModel, ChatRequest, ChatResponse } from '../messages.ts';
import { createGate, type Pausable } from './gate.ts';

/** A reply's text, some fields of its message, or an error to reject with. */
export type ScriptedReply = string | Partial<AssistantMessage> | Error;

/** Each reply in turn, or a function that returns the reply to a request. */
export type ChatScript = readonly ScriptedReply[] | ((request: ChatRequest) => ScriptedReply | Promise<ScriptedReply>);

export interface ScriptedChatModel extends ChatModel, Pausable {
  /** Every request so far, with its messages copied. */
  readonly requests: readonly ChatRequest[];
}

const wordsOf = (text: string): string[] => text.match(/\s*\S+/g) ?? [];

/**
 * A `ChatModel` that returns scripted replies. A word of content counts as a token, for `usage` and `maxTokens`.
 *
 * An aborted call uses up no reply, so repeating it gets the one that it would have had.
 */
export function scriptedChatModel(script: ChatScript): ScriptedChatModel {
  const gate = createGate();
  const requests: ChatRequest[] = [];
  let replies = 0;
  return {
    requests,
    pause: gate.pause,
    resume: gate.resume,
    async complete(request) {
      const { messages, maxTokens = Number.POSITIVE_INFINITY, signal } = request;
      requests.push({ ...request, messages: structuredClone(messages) });
      const inputTokens = messages.flatMap(({ content }) => wordsOf(content)).length;
      const respond = (fields: Partial<AssistantMessage>, finishReason: ChatResponse['finishReason']): ChatResponse => {
        const message: AssistantMessage = { role: 'assistant', content: '', ...fields };
        return { message, finishReason, usage: { inputTokens, outputTokens: wordsOf(message.content).length } };
      };

      await gate.pass(signal);
      if (signal?.aborted) return respond({}, 'aborted');
      const reply = typeof script === 'function' ? await script(request) : script[replies++];
      if (reply === undefined) {
        throw new TemperkitError(`scriptedChatModel: asked for reply ${replies} of ${script.length}.`);
      }
      if (reply instanceof Error) throw reply;

      const fields = typeof reply === 'string' ? { content: reply } : structuredClone(reply);
      const words = wordsOf(fields.content ?? '');
      if (words.length > maxTokens) return respond({ content: words.slice(0, maxTokens).join('') }, 'length');
      return respond(fields, fields.tool_calls?.length ? 'tool_calls' : 'stop');
    },
  };
}
