/** A turn as the Responses API's items, each announced, streamed and then given whole. */
import type { ReplyDelta } from '@temperkit/chat';
import type { ToolCall } from '@temperkit/core';
import { logprobsOf, newId, type Served, type ServerEvent, unixTime, type Writer } from './api.ts';
import { type Declared, sealed } from './responses-input.ts';

const CHANNELS = {
  thinking: { prefix: 'rs_', item: { type: 'reasoning', summary: [] }, part: { type: 'reasoning_text' } },
  response: {
    prefix: 'msg_',
    item: { type: 'message', role: 'assistant' },
    part: { type: 'output_text', annotations: [] },
  },
};

function freeTextOf(written: string): string {
  try {
    const { input } = JSON.parse(written);
    return typeof input === 'string' ? input : written;
  } catch {
    return written;
  }
}

export interface OutputOptions {
  declared: readonly Declared[];
  include: readonly string[];
  /** Whether later requests may refer to the items by id. */
  store: boolean;
  /** Fields of the request that a response repeats. */
  echoed: object;
}

export function responsesWriter({ declared, include, store, echoed }: OutputOptions, served: Served): Writer {
  const head = { id: newId('resp_'), object: 'response', created_at: unixTime(), model: served.name, ...echoed };
  const output: object[] = [];
  let open: { channel: ReplyDelta['type']; id: string; text: string } | undefined;
  let sequence = 0;

  const event = (name: string, fields: object): ServerEvent => ({
    type: `response.${name}`,
    sequence_number: sequence++,
    ...fields,
  });
  const response = (status: string, fields: object = {}) => ({
    ...head,
    status,
    error: null,
    incomplete_details: null,
    output: [...output],
    ...fields,
  });
  const added = (item: object) =>
    event('output_item.added', { output_index: output.length, item: { ...item, status: 'in_progress' } });
  const done = (item: { id: string; [field: string]: unknown }, status = 'completed') => {
    const whole = { ...item, status };
    if (store) served.items.add(whole);
    return event('output_item.done', { output_index: output.push(whole) - 1, item: whole });
  };
  const placeOf = (id: string) => ({ item_id: id, output_index: output.length, content_index: 0 });

  function closeText(status?: string, logprobs: object[] = []): ServerEvent[] {
    if (!open) return [];
    const { channel, id, text } = open;
    open = undefined;
    const { item, part: kind } = CHANNELS[channel];
    const part = { ...kind, text, ...(channel === 'response' && { logprobs }) };
    const isSealed = channel === 'thinking' && (!store || include.includes('reasoning.encrypted_content'));
    return [
      event(`${kind.type}.done`, { ...placeOf(id), text, logprobs }),
      event('content_part.done', { ...placeOf(id), part }),
      done({ ...item, id, content: [part], ...(isSealed && { encrypted_content: sealed(text) }) }, status),
    ];
  }

  function callEvents({ id: call_id, function: call }: ToolCall): ServerEvent[] {
    const { name, namespace, isCustom } = declared.find(({ spec }) => spec.function.name === call.name) ?? {
      ...call,
      namespace: undefined,
      isCustom: false,
    };
    const [type, field, text] = isCustom
      ? ['custom_tool_call', 'input', freeTextOf(call.arguments)]
      : ['function_call', 'arguments', call.arguments];
    const item = { type, id: newId('fc_'), call_id, name, namespace };
    const place = { item_id: item.id, output_index: output.length };
    return [
      added({ ...item, [field]: '' }),
      event(`${type}_${field}.delta`, { ...place, delta: text }),
      event(`${type}_${field}.done`, { ...place, name, [field]: text }),
      done({ ...item, [field]: text }),
    ];
  }

  return {
    start: () => ['created', 'in_progress'].map((name) => event(name, { response: response('in_progress') })),
    delta({ type: channel, text }) {
      const { prefix, item, part } = CHANNELS[channel];
      const events = open?.channel === channel ? [] : closeText();
      if (!open) {
        open = { channel, id: newId(prefix), text: '' };
        events.push(
          added({ ...item, id: open.id, content: [] }),
          event('content_part.added', { ...placeOf(open.id), part: { ...part, text: '' } }),
        );
      }
      open.text += text;
      return [...events, event(`${part.type}.delta`, { ...placeOf(open.id), delta: text, logprobs: [] })];
    },
    end({ message, finishReason, usage: { inputTokens, outputTokens, thinkingTokens }, sample }) {
      const status = finishReason === 'length' ? 'incomplete' : 'completed';
      const logprobs = include.includes('message.output_text.logprobs') ? logprobsOf(sample, served.tokenizer) : [];
      const events = [...closeText(status, logprobs), ...(message.tool_calls ?? []).flatMap(callEvents)];
      const usage = {
        input_tokens: inputTokens,
        input_tokens_details: { cached_tokens: 0 },
        output_tokens: outputTokens,
        output_tokens_details: { reasoning_tokens: thinkingTokens },
        total_tokens: inputTokens + outputTokens,
      };
      const whole = response(status, {
        usage,
        ...(status === 'incomplete' && { incomplete_details: { reason: 'max_output_tokens' } }),
      });
      return { events: [...events, event(status, { response: whole })], whole };
    },
    fail: ({ code, message }) => [
      event('failed', { response: response('failed', { error: { code: code ?? 'server_error', message } }) }),
    ],
  };
}
