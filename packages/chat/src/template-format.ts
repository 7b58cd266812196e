import {
  type AssistantMessage,
  at,
  commonPrefixLength,
  EFFORTS,
  InputError,
  imagesOf,
  type Message,
  mediaOf,
} from '@temperkit/core';
import type { NativeTools } from './conventions/find.ts';
import { hermes } from './conventions/hermes.ts';
import { parseReplyWithCalls, textBeforeCalls } from './conventions/parse.ts';
import { nativeTools, requireSameCalls } from './conventions/write.ts';
import { addEffort } from './effort.ts';
import type { ChatFormat, EncodeOptions, Prompt } from './format.ts';
import type { ToolDeclaration } from './hermes/declaration.ts';
import { teachTools } from './hermes/write.ts';
import { locateImages, PLACEHOLDER } from './images.ts';
import { anyOf, PROBE } from './markup.ts';
import { type ChatTemplate, orEmpty, writtenAs } from './template.ts';
import {
  parseJsonReply,
  parseReply,
  splitThinking,
  THINK_CLOSE,
  type ThinkTags,
  thinkingAfter,
  withPlainTags,
} from './thinking.ts';
import type { MarkupTokenizer } from './tokenizer.ts';
import { holdsForOneTurn, strictSchema } from './turn-options.ts';

export interface LoadedTemplate {
  template: ChatTemplate;
  tokenizer: MarkupTokenizer;
  /** The user chose the template, so its way with tools is never replaced. */
  isGiven: boolean;
  declaration?: ToolDeclaration;
  /** Its own way with tools. Without one it is taught `<tool_call>` blocks. */
  native?: NativeTools;
}

/** A group's attempts start together, so a short memory lets them share one rendering. */
const REMEMBERED_PROMPTS = 64;

const thinkingOf = (turn: Message): AssistantMessage =>
  'reasoning_content' in turn ? turn : splitThinking(turn.content, 'unopened');

const callsOf = (turn: Message) => (turn.role === 'assistant' ? turn.tool_calls : undefined);

/** Thinking written without the template's help, for a template that drops it from whatever it renders. */
function writeTurn(thinking: string | undefined, content: string, prompt: string, [open, close]: ThinkTags): string {
  const state = thinkingAfter(prompt);
  if (state === 'open') {
    const gap = prompt.endsWith('\n') ? '\n' : '';
    return (thinking ?? '') + gap + THINK_CLOSE + gap + gap + content;
  }
  return thinking === undefined || state === 'closed' ? content : open + thinking + close + content;
}

/** The last turn, for a template that moves the system message as the conversation grows. Empty if that does not help. */
function withoutSystem(template: ChatTemplate, [first, ...turns]: readonly Message[]): string {
  if (first?.role !== 'system' || turns.length < 2) return '';
  const [prompt, rendered] = [template.renderPrompt(turns.slice(0, -1)), template.renderHistory(turns)];
  return rendered.startsWith(prompt) ? rendered.slice(prompt.length) : '';
}

function thinks(message: Message): boolean {
  return 'reasoning_content' in message || message.content.includes(THINK_CLOSE);
}

/** A `ChatFormat` from a Hugging Face chat template. The first stop token is the one that ends a written turn. */
export function createTemplateFormat(
  { template: own, tokenizer, isGiven, declaration, native }: LoadedTemplate,
  stopTokens: readonly number[],
): ChatFormat {
  const isStop = (token: number): boolean => stopTokens.includes(token);
  const prompts = new Map<string, Prompt & { markup: string }>();

  const anyStop = anyOf(stopTokens.map((token) => tokenizer.decode([token])).filter(Boolean));
  const { thinkTags, images } = own;
  const locate: ChatFormat['locateImages'] =
    images && ((tokens, messages) => locateImages(tokens, messages, tokenizer.idOf(PLACEHOLDER), images));
  const closesThinking = (markup: string): boolean => markup.includes(THINK_CLOSE) || markup.includes(thinkTags[1]);
  const withTools = native ? nativeTools(own, tokenizer, native) : teachTools(own, tokenizer, isGiven, declaration);
  const templateFor = (options: EncodeOptions = {}): ChatTemplate => {
    const { toolChoice, responseFormat } = options;
    if (!holdsForOneTurn(strictSchema(options) ? { toolChoice } : { toolChoice, responseFormat }))
      return withTools(options.tools);
    throw new InputError(
      `"toolChoice" and "responseFormat" need XTML. Under a model's own template, ask for them in a message instead, or give a strict schema.`,
    );
  };

  const encodePrompt = (messages: readonly Message[], options: EncodeOptions): Prompt & { markup: string } => {
    const { effort } = options;
    const template = templateFor(options);
    if (effort && !EFFORTS.includes(effort)) {
      throw new InputError(`"effort" is "${effort}". Use one of ${EFFORTS.join(', ')}.`);
    }
    const escaped = template.escape(messages);
    const markup = template.renderPrompt(escaped);
    const tokens = tokenizer.encodeMarkup(markup);
    return { markup, ...(effort ? addEffort({ template, tokenizer }, escaped, tokens, effort) : { tokens }) };
  };

  const rememberedPrompt = (messages: readonly Message[], options: EncodeOptions) => {
    const { effort, tools, toolChoice, responseFormat } = options;
    const turns = messages.map((turn) => ({
      ...turn,
      images: imagesOf(turn).map((image) => ({ ...image, source: '' })),
    }));
    const key = JSON.stringify([effort, tools, toolChoice, responseFormat, turns]);
    const prompt = prompts.get(key) ?? encodePrompt(messages, options);
    prompts.set(key, prompt);
    const [oldest = key] = prompts.keys();
    if (prompts.size > REMEMBERED_PROMPTS) prompts.delete(oldest);
    return prompt;
  };

  /** A rendering, parted where a turn of calls ends. One part if the template drops the text beside them. */
  const partAfterCalls = (rendered: string, start: number, turn: Message): string[] => {
    const end = start + rendered.slice(start).search(anyStop);
    const isWhole = end >= start && rendered.slice(start, end).includes(thinkingOf(turn).content.trim());
    return isWhole ? [rendered.slice(0, end), rendered.slice(end)] : [rendered];
  };

  const writeReply: ChatFormat['reply'] = (history, message, options) => {
    const template = templateFor(options);
    const escaped = template.escape([...history, message]);
    const turn = at(escaped, escaped.length - 1);
    const { markup: prompt, tokens: promptTokens } = rememberedPrompt(history, { ...options, effort: null });
    // In context where that leaves the prompt's ids alone, since a tokenizer may treat the start of a text specially.
    const encodeAfterPrompt = (markup: string): number[] => {
      const whole = tokenizer.encodeMarkup(prompt + markup);
      return commonPrefixLength(whole, promptTokens) === promptTokens.length
        ? whole.slice(promptTokens.length)
        : tokenizer.encodeMarkup(markup, { inside: true });
    };

    const isOff = thinks(turn) && thinkingAfter(prompt) === 'closed';
    if (isOff && thinkingOf(turn).reasoning_content?.trim()) {
      throw new InputError(
        `messages[${history.length}] has thinking, and the chat template has thinking switched off, as by ` +
          'enable_thinking: false. Remove the thinking, or switch it on.',
      );
    }

    const rendered = template.renderHistory(escaped);
    const written = rendered.startsWith(prompt) ? rendered.slice(prompt.length) : withoutSystem(template, escaped);
    if (!isOff && (!thinks(turn) || closesThinking(written))) {
      const tokens = encodeAfterPrompt(written);
      const end = tokens.findIndex(isStop);
      if (end >= 0) return tokens.slice(0, end + 1);
    }
    const { content, reasoning_content: thinking } = thinkingOf(turn);
    const tool_calls = callsOf(turn);
    const [body = ''] = tool_calls
      ? writtenAs(template.renderHistory, escaped.slice(0, -1), { role: 'assistant', content, tool_calls }).split(
          anyStop,
        )
      : [content];
    return [...encodeAfterPrompt(writeTurn(thinking, body, prompt, thinkTags)), at(stopTokens, 0)];
  };

  const sample = orEmpty(() =>
    tokenizer.decode(writeReply([{ role: 'user', content: '?' }], { role: 'assistant', content: 'a' })),
  );
  const replyLead = sample.startsWith(' a') ? ' ' : undefined;
  const reader = {
    tokenizer: withPlainTags(tokenizer, thinkTags),
    stopTokens,
    replyLead,
    convention: hermes,
    writesIds: false,
    ...native,
  };

  return {
    tokenizer,
    stopTokens,
    replyLead,
    thinkTags,
    fingerprint: tokenizer.fingerprint,
    ...(locate && { locateImages: locate }),

    prompt(messages, options = {}) {
      const { tokens, effortRange } = rememberedPrompt(messages, options);
      const media = locate?.(tokens, messages);
      return { tokens: [...tokens], ...mediaOf({ media }), ...(effortRange && { effortRange: [...effortRange] }) };
    },

    reply(history, message, options) {
      const tokens = writeReply(history, message, options);
      if (native && message.tool_calls?.length) {
        const { tokens: prompt } = rememberedPrompt(history, { ...options, effort: null });
        const read = parseReplyWithCalls(reader, prompt, tokens, options?.tools ?? []).message;
        requireSameCalls(message, read, `messages[${history.length}]`);
      }
      return tokens;
    },

    bridge({ history, reply, stopped, added, options }) {
      const template = templateFor(options);
      const escaped = template.escape([...history, reply, ...added]);
      const place = template.escape(history).length;
      const turn = at(escaped, place);
      const prompt = template.renderPrompt(escaped.slice(0, place)).trimEnd();
      const [before = '', after] = callsOf(turn)
        ? partAfterCalls(template.renderPrompt(escaped), prompt.length, turn)
        : template.renderPrompt(escaped.with(place, { ...turn, content: turn.content + PROBE })).split(PROBE);
      if (after === undefined || !before.startsWith(prompt)) return undefined;
      if (thinks(turn) && !closesThinking(before.slice(prompt.length))) return undefined;

      const tokens = tokenizer.encodeMarkup(after, { inside: true });
      if (!stopped) return tokens;
      const end = tokens.findIndex(isStop);
      return end >= 0 && tokenizer.decode(tokens.slice(0, end)).trim() === '' ? tokens.slice(end + 1) : undefined;
    },

    parse: (prompt, sampled, options) =>
      strictSchema(options)
        ? parseJsonReply({ tokenizer, stopTokens }, sampled)
        : options?.tools?.length
          ? parseReplyWithCalls(reader, prompt, sampled, options.tools)
          : parseReply(reader, prompt, sampled),

    textBeforeCalls: (unsent, isFirst) => textBeforeCalls(reader.convention, unsent, isFirst),
  };
}
