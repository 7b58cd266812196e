/** The options of one call as a request, with a warning for each that has no effect. */
import type { LanguageModelV4CallOptions, SharedV4Warning } from '@ai-sdk/provider';
import { EFFORTS, type Effort, type Json, type JsonSchema, parseInput, type ResponseFormat } from '@temperkit/core';
import { effortSchema, type TurnRequest, toolSpec, withChoice } from '@temperkit/gateway/internal';
import { z } from 'zod';
import { readPrompt } from './prompt.ts';
import { enforceable } from './schema.ts';

/** What `providerOptions.temperkit` takes. */
export type TemperkitLanguageModelOptions = {
  /** In place of the SDK's own `reasoning`. */
  effort?: Effort;
  /** For the chat template, such as Qwen3's `enable_thinking`. */
  templateVariables?: { [name: string]: Json };
};

const optionsSchema = z.strictObject({
  effort: z.enum(EFFORTS).optional(),
  templateVariables: z.record(z.string(), z.json()).optional(),
});
const stopsSchema = z.array(z.string().min(1)).optional();

const UNSUPPORTED = ['presencePenalty', 'frequencyPenalty'] as const;

function warningsOf(call: LanguageModelV4CallOptions): SharedV4Warning[] {
  const ofTools = (call.tools ?? []).flatMap((tool) => {
    if (tool.type !== 'function') return `provider tool ${tool.id}`;
    return (['strict', 'inputExamples'] as const).flatMap((key) => (tool[key] ? `${key} of tool ${tool.name}` : []));
  });
  const features = [...UNSUPPORTED.filter((setting) => call[setting]), ...ofTools];
  return features.map((feature) => ({ type: 'unsupported', feature }));
}

/** Models are trained on schemas that do not name their draft. */
function schemaOf({ $schema: _, ...schema }: { $schema?: string }): JsonSchema {
  return schema;
}

function formatOf({ responseFormat: format }: LanguageModelV4CallOptions): ResponseFormat | undefined {
  if (format?.type !== 'json') return undefined;
  const schema = format.schema ? enforceable(schemaOf(format.schema)) : { type: 'object' };
  return { type: 'json_schema', json_schema: { name: format.name, schema, strict: true } };
}

export function readCall(call: LanguageModelV4CallOptions): { request: TurnRequest; warnings: SharedV4Warning[] } {
  const { toolChoice: choice, reasoning, temperature, topP, topK, seed } = call;
  const own = parseInput(optionsSchema, call.providerOptions?.temperkit ?? {}, 'providerOptions.temperkit');
  const level = own.effort ?? (reasoning === 'provider-default' ? undefined : reasoning);
  const tools = (call.tools ?? []).flatMap((tool) =>
    tool.type === 'function' ? toolSpec(tool.name, tool.description, schemaOf(tool.inputSchema)) : [],
  );
  const request = {
    messages: readPrompt(call.prompt),
    ...withChoice(tools, choice?.type === 'tool' ? { name: choice.toolName } : choice?.type),
    responseFormat: formatOf(call),
    effort: parseInput(effortSchema, level, 'reasoning'),
    variables: { ...(level === 'none' && { enable_thinking: false }), ...own.templateVariables },
    maxTokens: call.maxOutputTokens,
    stop: parseInput(stopsSchema, call.stopSequences, 'stopSequences'),
    ...{ temperature, topP, topK: topK || undefined, seed },
  };
  return { request, warnings: warningsOf(call) };
}
