import type { Message, ToolSpec } from '@temperkit/core';
import { IN_CALL_ORDER } from '../call-order-jinja.ts';
import { findNativeTools } from '../conventions/find.ts';
import { FIXED_DATE } from '../date.ts';
import { toolsInJinja } from '../hermes/jinja.ts';
import { probeSupport } from '../hermes/support.ts';
import { teachTools } from '../hermes/write.ts';
import { withPreamble } from '../preamble.ts';
import { type ChatTemplate, orEmpty } from '../template.ts';
import type { LoadedTemplate } from '../template-format.ts';
import { PARTS_AS_TEXT, TEXT_AS_PARTS } from './parts.ts';

const inlineThinking = ({
  writesEmptyTags,
  thinkTags: [open, close],
}: ChatTemplate): string => `{%- set temperkit = namespace(turns=[]) -%}
{%- for message in messages -%}
  {%- set turn = message -%}
  {%- if message.role == 'assistant' and message.reasoning_content${writesEmptyTags ? '' : ' is string'} -%}
    {%- set text = '${open}' ~ message.reasoning_content ~ '${close}' ~ (message.content or '') -%}
    {%- set turn = {'role': 'assistant', 'content': text, 'name': message.name} -%}
    {%- if message.tool_calls -%}
      {%- set turn = {'role': 'assistant', 'content': text, 'name': message.name, 'tool_calls': message.tool_calls} -%}
    {%- endif -%}
  {%- endif -%}
  {%- set temperkit.turns = temperkit.turns + [turn] -%}
{%- endfor -%}
{%- set messages = temperkit.turns -%}`;

const DATE = `{%- if date_string is not defined -%}{%- set date_string = '${FIXED_DATE}' -%}{%- endif -%}`;

const TOOL: ToolSpec = { type: 'function', function: { name: 'f', description: 'a', parameters: { type: 'object' } } };
const CALLS = ['1', '2'].map(
  (id) => ({ id, type: 'function', function: { name: 'f', arguments: '{"a": 1}' } }) as const,
);
const SAMPLE: Message[] = [
  { role: 'user', content: 'a' },
  { role: 'assistant', content: 'b', tool_calls: CALLS },
  ...CALLS.map(({ id }) => ({ role: 'tool', content: id, tool_call_id: id }) as const),
];

/** Nothing if the template needs no help, as Qwen3's does not, or if it refuses tools and so was never trained on any. */
function toolsPreamble({ template, tokenizer, isGiven, declaration }: LoadedTemplate): string {
  const unaided = isGiven ? '' : orEmpty(() => template.renderPrompt(SAMPLE, [JSON.parse(JSON.stringify(TOOL))]));
  return orEmpty(() => {
    const taught = teachTools(template, tokenizer, isGiven)([TOOL]);
    const needsNone = unaided !== '' && unaided === orEmpty(() => taught.renderPrompt(taught.escape(SAMPLE)));
    return needsNone ? '' : toolsInJinja(probeSupport(template, isGiven), declaration);
  });
}

/** `source`, which is `loaded` with perhaps some lines before it, made to render by itself what this package renders with it. */
export function selfContained(loaded: LoadedTemplate, source: string): string {
  const { template, tokenizer, isGiven, native } = loaded;
  const thinking = !template.writesThinking && inlineThinking(template);
  const turns = native ? [thinking, native.adapter] : [toolsPreamble(loaded), thinking];
  const parts = [...turns, source.includes('date_string') && DATE].filter(Boolean);
  // With no preamble to say otherwise, a template is loaded with its own way.
  const isOverruled = !native && findNativeTools(template, tokenizer) !== undefined;
  if (parts.length === 0 && !isGiven && !isOverruled) return source;
  const steps = [...(native ? [IN_CALL_ORDER] : []), ...parts];
  const preamble = [template.images && PARTS_AS_TEXT, ...steps, template.takesParts && TEXT_AS_PARTS]
    .filter(Boolean)
    .join('\n');
  return withPreamble(preamble, { source, isGiven, toolCalls: native ? 'native' : 'hermes' });
}
