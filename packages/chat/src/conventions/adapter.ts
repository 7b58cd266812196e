/**
 * Jinja that goes before a template and rewrites `messages`, where the template cannot express them as they are. This
 * package runs the very text that it saves, so an export renders what was trained. It keeps to what transformers,
 * llama.cpp and @huggingface/jinja all run.
 */

const rewriting = (state: string, body: string): string => `{%- set temperkit = namespace(turns=[]${state}) -%}
{%- for message in messages -%}
  {%- set turn = message -%}
${body}
  {%- set temperkit.turns = temperkit.turns + [turn] -%}
{%- endfor -%}
{%- set messages = temperkit.turns -%}`;

/** The turn as it was, with its thinking, but for these fields. */
const replyWith = (fields: string): string => `{%- set turn = {'role': 'assistant', ${fields}} -%}
    {%- if message.reasoning_content is string -%}
      {%- set turn = {'role': 'assistant', ${fields}, 'reasoning_content': message.reasoning_content} -%}
    {%- endif -%}`;

/** Writes the calls of a turn into its text, if it has more than the template writes. */
export const callsAsText = (jinja: string, most: number): string => `{%- macro temperkit_calls(text, calls) -%}
${jinja}
{%- endmacro -%}
${rewriting(
  '',
  `  {%- if message.role == 'assistant' and message.tool_calls and message.tool_calls | length > ${most} -%}
    ${replyWith("'content': temperkit_calls(message.content or '', message.tool_calls)")}
  {%- endif -%}`,
)}`;

/** An id that is not nine letters and digits becomes `call00001` and so on. A result follows its call, or else its place. */
export const NINE_CHARACTER_IDS = rewriting(
  ", count=100000, given=[], calls=[], place=0, id=''",
  `  {%- if message.role == 'assistant' and message.tool_calls -%}
    {%- set temperkit.given = [] -%}{%- set temperkit.calls = [] -%}{%- set temperkit.place = 0 -%}
    {%- for item in message.tool_calls -%}
      {%- set temperkit.count = temperkit.count + 1 -%}
      {%- set fits = item.id is string and item.id | length == 9 and '_' not in item.id and '-' not in item.id -%}
      {%- set number = temperkit.count | string -%}
      {%- set temperkit.given = temperkit.given + [item.id or ''] -%}
      {%- set temperkit.calls = temperkit.calls + [{'id': item.id if fits else 'call' ~ number[1:], 'type': 'function', 'function': item.function}] -%}
    {%- endfor -%}
    ${replyWith("'content': message.content, 'tool_calls': temperkit.calls")}
  {%- elif message.role == 'tool' -%}
    {%- set given = message.tool_call_id or '' -%}
    {%- set temperkit.id = 'call00000' -%}
    {%- for item in temperkit.calls -%}
      {%- set isNamed = temperkit.given[loop.index0] == given -%}
      {%- if (isNamed and temperkit.id == 'call00000') or (loop.index0 == temperkit.place and (isNamed or given not in temperkit.given)) -%}
        {%- set temperkit.id = item.id -%}
      {%- endif -%}
    {%- endfor -%}
    {%- set temperkit.place = temperkit.place + 1 -%}
    {%- set turn = {'role': 'tool', 'content': message.content, 'tool_call_id': temperkit.id} -%}
  {%- endif -%}`,
);

/** For a template under which a user may speak only after a reply that makes no call. */
export const REPLY_BEFORE_USER = rewriting(
  ', calling=false',
  `  {%- if message.role == 'user' and temperkit.calling -%}
    {%- set temperkit.turns = temperkit.turns + [{'role': 'assistant', 'content': ''}] -%}
  {%- endif -%}
  {%- set temperkit.calling = message.role == 'tool' or message.tool_calls -%}`,
);

/** For a template that refuses text beside calls. */
export const CALLS_WITHOUT_TEXT = rewriting(
  '',
  `  {%- if message.role == 'assistant' and message.tool_calls -%}
    ${replyWith("'content': '', 'tool_calls': message.tool_calls")}
  {%- endif -%}`,
);

/** For a template that refuses an empty reply, which a model may well sample. */
export const SPACE_FOR_EMPTY_REPLY = rewriting(
  '',
  `  {%- if message.role == 'assistant' and not message.content and not message.tool_calls -%}
    ${replyWith("'content': ' '")}
  {%- endif -%}`,
);

/** For a server that leaves the white space before a call in the text. */
export const TRIMMED_BEFORE_CALLS = rewriting(
  '',
  `  {%- if message.tool_calls and message.content is string and message.content != message.content.rstrip() -%}
    ${replyWith("'content': message.content.rstrip(), 'tool_calls': message.tool_calls")}
  {%- endif -%}`,
);
