import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Anthropic from '@anthropic-ai/sdk';
import { type ChatFormat, loadChatFormat, writeTinyTokenizer } from '@temperkit/chat';
import type { AssistantMessage } from '@temperkit/core';
import { type ScriptedSamplerOptions, scriptedSampler } from '@temperkit/core/testing';
import OpenAI from 'openai';
import { onTestFinished } from 'vitest';
import { type GatewayOptions, startGateway } from '../gateway.ts';

export async function tinyFormat(template: 'chatml' | 'xtml'): Promise<ChatFormat> {
  const directory = await mkdtemp(join(tmpdir(), 'temperkit-gateway-'));
  await writeTinyTokenizer(directory, { words: ['ab'] });
  return loadChatFormat(directory, { template, addMarkers: true }).finally(() => rm(directory, { recursive: true }));
}

export function clientsOf({ url, apiKey = 'none' }: { url: string; apiKey?: string }) {
  return {
    openai: new OpenAI({ baseURL: `${url}/v1`, apiKey, maxRetries: 0 }),
    anthropic: new Anthropic({ baseURL: url, apiKey, authToken: null, maxRetries: 0 }),
  };
}

export type Clients = ReturnType<typeof clientsOf>;

/** A gateway, for the length of a test, whose model gives these replies in turn and then again. */
export async function serve(
  format: ChatFormat,
  replies: readonly (Partial<AssistantMessage> | number[])[],
  { afterToken, ...options }: Partial<GatewayOptions> & ScriptedSamplerOptions = {},
) {
  const tools = [{ type: 'function', function: { name: 'any' } }] as const;
  const scripts = replies.map((reply) =>
    Array.isArray(reply)
      ? reply
      : format.reply([{ role: 'user', content: '?' }], { role: 'assistant', content: '', ...reply }, { tools }),
  );
  let calls = 0;
  const sampler = scriptedSampler(() => scripts[calls++ % scripts.length] ?? [], { afterToken });
  const gateway = await startGateway({ sampler, format, contextLength: 4000, ...options });
  onTestFinished(gateway.close);
  return { gateway, sampler, scripts, ...clientsOf({ url: gateway.url, apiKey: options.apiKey }) };
}
