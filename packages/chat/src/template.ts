import { type AssistantMessage, InputError, imagesOf, type Json, type Message, messageOf } from '@temperkit/core';
import { asParts, escapeWithImages, type ImageSettings, PLACEHOLDER, refuseImages, withoutMarks } from './images.ts';
import { PROBE } from './markup.ts';
import { compileJinja } from './python/jinja.ts';
import type { Value } from './python/values.ts';
import { liftEmptyThinking, THINK_CLOSE, THINK_OPEN, type ThinkTags, thinkTagsOf } from './thinking.ts';

/** A Jinja chat template that renders escaped messages to markup. */
export interface ChatTemplate {
  readonly origin: string;
  /** It knows `reasoning_content`. For any other, thinking is put before the reply's text. */
  readonly writesThinking: boolean;
  readonly thinkTags: ThinkTags;
  /** It puts empty tags before a reply that has no thinking. */
  readonly writesEmptyTags: boolean;
  /** Of a model that reads images. */
  readonly images?: ImageSettings;
  /** It writes an image that is given as a part of a message. */
  readonly takesParts: boolean;
  /** Makes the text of messages safe to render. Tool calls are left out. */
  escape(messages: readonly Message[]): Message[];
  /** Ends with the opening of the assistant's next turn. */
  renderPrompt(escaped: readonly Message[], tools?: Json): string;
  renderHistory(escaped: readonly Message[], tools?: Json): string;
  /** The same template after some Jinja, and given each call's arguments as a value. */
  adapted(adapter: string, argumentsOf: (text: string) => Value): ChatTemplate;
}

export interface TemplateSource {
  source: string;
  /** Where the source came from, for errors. */
  origin: string;
  /** The model's name, for errors. */
  model: string;
  images?: ImageSettings;
  variables: { readonly [name: string]: Json };
  escapeText(text: string): string;
  clock(format: string): string;
  argumentsOf?(text: string): Value;
}

const afterJinja = (first: string, source: string): string => (first ? `${first}{# #}\n${source}` : source);

/** Empty if the template refuses. */
export function orEmpty(render: () => string): string {
  try {
    return render();
  } catch (error) {
    if (InputError.is(error)) return '';
    throw error;
  }
}

/** What a template writes for a turn after `history`, from where its text would start. */
export function writtenAs(render: (messages: Message[]) => string, history: readonly Message[], turn: Message): string {
  const [opening = ''] = render([...history, { role: 'assistant', content: PROBE }]).split(PROBE);
  const rendered = render([...history, turn]);
  let start = 0;
  while (start < opening.length && opening[start] === rendered[start]) start++;
  return rendered.slice(start);
}

/** Thinking that was written inline, as many data sets have it, keeps its tags. */
function escapeReply({ content, reasoning_content }: AssistantMessage, escapeText: (text: string) => string): string {
  const close = content.indexOf(THINK_CLOSE);
  if (close < 0 || reasoning_content !== undefined) return escapeText(content);
  const open = content.trimStart().startsWith(THINK_OPEN) ? content.indexOf(THINK_OPEN) + THINK_OPEN.length : 0;
  const [thinking, reply] = [content.slice(open, close), content.slice(close + THINK_CLOSE.length)];
  return content.slice(0, open) + escapeText(thinking) + THINK_CLOSE + escapeText(reply);
}

function escapeMessage(message: Message, index: number, { escapeText, images }: TemplateSource): Message {
  if (typeof message.content !== 'string') {
    throw new InputError(`messages[${index}].content is not a string. Give each message its text as one string.`);
  }
  const hasImages = images && imagesOf(message).length > 0;
  const content = hasImages
    ? escapeWithImages(message, `messages[${index}]`, escapeText, images)
    : escapeText(message.content);
  const copy = { ...message, content };
  if ('images' in copy) delete copy.images;
  if (copy.name) copy.name = escapeText(copy.name);
  if (copy.role === 'tool' && copy.tool_call_id) copy.tool_call_id = escapeText(copy.tool_call_id);
  if (copy.role !== 'assistant') return copy;

  const { tool_calls: _calls, reasoning_content: thinking, ...rest } = copy;
  return typeof thinking === 'string'
    ? { ...rest, reasoning_content: escapeText(thinking) }
    : { ...rest, content: escapeReply({ role: 'assistant', content: message.content }, escapeText) };
}

function inlineThinking(message: AssistantMessage, [open, close]: ThinkTags): AssistantMessage {
  if (message.reasoning_content === undefined) return message;
  const { reasoning_content: thinking, ...rest } = message;
  return { ...rest, content: open + thinking + close + message.content };
}

export function compileTemplate(given: TemplateSource): ChatTemplate {
  const { source, origin, model, images, variables, clock, argumentsOf } = given;
  const withValues = (message: Message): { role: string } => {
    if (!argumentsOf || message.role !== 'assistant' || !message.tool_calls) return message;
    const tool_calls = message.tool_calls.map(({ function: { name, arguments: text }, ...call }) => ({
      ...call,
      function: { name, arguments: argumentsOf(text) },
    }));
    const turn = { ...message, tool_calls };
    return turn;
  };
  const attempt = <T>(failure: string, work: () => T): T => {
    try {
      return work();
    } catch (error) {
      throw new InputError(`${origin}: the chat template ${failure}: ${messageOf(error)}`, { cause: error });
    }
  };
  const template = attempt('is not valid Jinja', () => compileJinja(source));
  const runOn = (messages: readonly { role: string }[], add_generation_prompt: boolean, tools?: Json): string =>
    attempt(`refused the messages (${messages.map(({ role }) => role).join(', ')})`, () =>
      template({
        strftime_now: clock,
        tools: null,
        documents: null,
        ...variables,
        ...(tools !== undefined && { tools }),
        messages,
        add_generation_prompt,
      }),
    );
  const pictured = { role: 'user', content: [{ type: 'image' }, { type: 'text', text: PROBE }] };
  const takesParts = images !== undefined && orEmpty(() => runOn([pictured], false)).includes(PLACEHOLDER + PROBE);
  const run = (messages: readonly Message[], generate: boolean, tools?: Json): string => {
    const turns = messages.map((message) => ({
      ...withValues(message),
      content: takesParts ? asParts(message.content) : message.content,
    }));
    const rendered = runOn(turns, generate, tools);
    return images ? withoutMarks(rendered) : rendered;
  };

  // From the user's words on, since a default system message may itself speak of the tags.
  const sample = (thinking: Pick<AssistantMessage, 'reasoning_content'>): string => {
    const rendered = run(
      [
        { role: 'user', content: PROBE },
        { role: 'assistant', content: 'b', ...thinking },
      ],
      false,
    );
    return rendered.slice(rendered.indexOf(PROBE) + 1);
  };
  const writesThinking = source.includes('reasoning_content') && sample({ reasoning_content: PROBE }).includes(PROBE);
  const writesEmptyTags = source.includes(THINK_CLOSE) && sample({}).includes(THINK_CLOSE);
  const thinkTags = thinkTagsOf(source);
  const placeThinking = (message: Message): Message => {
    if (message.role !== 'assistant') return message;
    const reply = writesEmptyTags ? liftEmptyThinking(message) : message;
    return writesThinking || (writesEmptyTags && !reply.reasoning_content) ? reply : inlineThinking(reply, thinkTags);
  };

  // Many templates pass over a role that they don't know, and the message would vanish without a word.
  const knownRoles = new Set(['assistant']);
  const checkRoles = (messages: readonly Message[], generate: boolean): void => {
    for (const { role } of messages) {
      if (knownRoles.has(role)) continue;
      const probed = messages.map((message) =>
        'tool_calls' in message ? message : { ...message, content: message.role === role ? PROBE : 'a' },
      );
      // Some write the system message only while the user has the last word.
      const opening = probed.slice(0, probed.findIndex((message) => message.role === 'user') + 1);
      if (!run(probed, generate).includes(PROBE) && !orEmpty(() => run(opening, true)).includes(PROBE)) {
        throw new InputError(`${origin}: the chat template leaves out "${role}" messages. Use one that writes them.`);
      }
      knownRoles.add(role);
    }
  };

  const render = (messages: readonly Message[], generate: boolean, tools?: Json): string => {
    if (messages.length === 0) throw new InputError('"messages" is empty. A prompt needs at least one message.');
    checkRoles(messages, generate);
    return run(messages.map(placeThinking), generate, tools);
  };
  return {
    origin,
    writesThinking,
    thinkTags,
    writesEmptyTags,
    images,
    takesParts,
    escape(messages) {
      if (!images) refuseImages(messages, model);
      return messages.map((message, index) => escapeMessage(message, index, given));
    },
    renderPrompt: (escaped, tools) => render(escaped, true, tools),
    renderHistory: (escaped, tools) => render(escaped, false, tools),
    adapted: (adapter, read) => compileTemplate({ ...given, source: afterJinja(adapter, source), argumentsOf: read }),
  };
}
