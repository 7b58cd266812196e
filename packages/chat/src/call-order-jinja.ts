/** What `inCallOrder` does, in Jinja, to `messages`. */
export const IN_CALL_ORDER = `{%- set temperkit = namespace(turns=[], calls=[], run=[], sorted=[], taken=[], found=false) -%}
{%- for message in messages -%}
  {%- if message.role != 'tool' -%}
    {%- if message.role == 'assistant' -%}{%- set temperkit.calls = message.tool_calls or [] -%}{%- endif -%}
    {%- set temperkit.turns = temperkit.turns + [message] -%}
  {%- elif not loop.last and messages[loop.index].role == 'tool' -%}
    {%- set temperkit.run = temperkit.run + [message] -%}
  {%- else -%}
    {%- set run = temperkit.run + [message] -%}
    {%- for item in temperkit.calls -%}
      {%- set temperkit.found = false -%}
      {%- for result in run -%}
        {%- if item.id and item.id == result.tool_call_id and not temperkit.found and loop.index not in temperkit.taken -%}
          {%- set temperkit.found = true -%}
          {%- set temperkit.taken = temperkit.taken + [loop.index] -%}
          {%- set temperkit.sorted = temperkit.sorted + [{'role': 'tool', 'content': result.content, 'tool_call_id': item.id, 'name': item.function.name}] -%}
        {%- endif -%}
      {%- endfor -%}
    {%- endfor -%}
    {%- set temperkit.turns = temperkit.turns + (temperkit.sorted if temperkit.sorted | length == run | length else run) -%}
    {%- set temperkit.run = [] -%}{%- set temperkit.sorted = [] -%}{%- set temperkit.taken = [] -%}
  {%- endif -%}
{%- endfor -%}
{%- set messages = temperkit.turns -%}`;
