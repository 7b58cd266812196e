/** For a model that reads images, other programs give each message a list of parts, and the preamble works on text. */
import { PLACEHOLDER } from '../images.ts';

const withContent = (
  condition: string,
  content: string,
  before = '',
): string => `{%- set temperkit = namespace(turns=[], text='') -%}
{%- for message in messages -%}
  {%- set turn = message -%}
  {%- if ${condition} -%}${before}
    {%- set turn = {'role': message.role, 'content': ${content}, 'name': message.name, 'tool_calls': message.tool_calls, 'tool_call_id': message.tool_call_id, 'reasoning_content': message.reasoning_content} -%}
  {%- endif -%}
  {%- set temperkit.turns = temperkit.turns + [turn] -%}
{%- endfor -%}
{%- set messages = temperkit.turns -%}`;

/** A user's turn keeps its parts unless it is to be joined to a result, since a template may treat a leading image specially. */
export const PARTS_AS_TEXT = withContent(
  "message.content and message.content is not string and (message.role != 'user' or (not loop.first and loop.previtem.role == 'tool'))",
  'temperkit.text',
  `
    {%- set temperkit.text = '' -%}
    {%- for part in message.content -%}
      {%- set temperkit.text = temperkit.text ~ (part.text if part.type == 'text' else '${PLACEHOLDER}') -%}
    {%- endfor -%}`,
);

export const TEXT_AS_PARTS = withContent('message.content is string', "[{'type': 'text', 'text': message.content}]");
