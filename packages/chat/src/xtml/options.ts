/** Option messages. Their bodies are constants of the wire format: a trained model knows these exact words. */
import type { Effort } from '@temperkit/core';
import { writeJson } from '../json-text.ts';
import { message, plain, type Segment } from './elements.ts';
import type { CheckedRequest } from './request.ts';

const TOOLS = '# Tools\nHere are the available tools, described in JSONSchema.';
const MORE_TOOLS =
  '## New Tools Available\nThe system dynamically extends the toolset via lazy-loading.\n' +
  'You have access to all existing and extended tools.\nHere are the specs for the extended tools.';
const EFFORT =
  '`thinking_effort` guides on how much to think in your thinking channel (not including the response channel), ' +
  'supported values include `low`, `medium`, `high`, and `max`.';
const TOOL_CHOICES = {
  required: 'You MUST call tools in the next message.',
  none: 'You MUST NOT call any tools in the next message.',
};
const RAW_JSON =
  'Your response must be raw JSON data without markdown code blocks (```json) or any additional formatting.';

const option = (type: string, ...lines: string[]): Segment[] =>
  message({ role: 'system', type }, plain(lines.join('\n')));
const invoked = (setting: string): string => `The system is invoked with \`${setting}\`.`;
const fenced = (value: object, place: string): string => `\`\`\`json\n${writeJson(value, place, 'canonical')}\n\`\`\``;

export function declareTools(tools: readonly object[], when: 'first' | 'later'): Segment[] {
  return option('tool-declare', when === 'first' ? TOOLS : MORE_TOOLS, '', fenced(tools, '"tools"'));
}

export function stateEffort(effort: Effort): Segment[] {
  return option('thinking-effort', EFFORT, `Now the system is invoked with \`thinking_effort=${effort}\`.`);
}

export function stateToolChoice(choice: CheckedRequest['tool_choice']): Segment[] {
  if (choice !== 'required' && choice !== 'none') return [];
  return option('tool-choice', invoked(`tool_choice=${choice}`), TOOL_CHOICES[choice]);
}

export function stateResponseFormat(format: CheckedRequest['response_format']): Segment[] {
  if (!format || format.type === 'text') return [];
  const schema =
    format.type === 'json_schema'
      ? ['The JSON data must match the following schema:', fenced(format.json_schema.schema, '"response_format"')]
      : [];
  return option('response-format', invoked(`response_format=${format.type}`), RAW_JSON, ...schema);
}
