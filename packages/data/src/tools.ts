/** The tools that a row declares, and the calls in its turns. */
import { InputError, type Json, type ToolCall } from '@temperkit/core';
import { decoded, isList, isObject, parseJson, writeJson } from './exact-json.ts';
import type { Fields } from './types.ts';

export type Call = ToolCall['function'] & { id?: string };

const SCHEMA_KEYS = ['input_schema', 'inputSchema'];

/**
 * Parquet gives each struct the keys of every other row, as `null`, and JSON that was saved from such a table keeps
 * them. No schema has a `null` for a property, so one of those shows that the row is padded.
 */
export function hasPadding(tools: Json): boolean {
  if (!isList(tools) && !isObject(tools)) return false;
  const properties = isObject(tools) ? tools.properties : undefined;
  return (isObject(properties) && Object.values(properties).includes(null)) || Object.values(tools).some(hasPadding);
}

const writeStruct = (value: Json, isPadded: boolean): string =>
  writeJson(value, (_, member) => isPadded && member === null);

function toSpec(tool: Json | undefined, index: number): Fields {
  if (isObject(tool) && isObject(tool.function) && typeof tool.function.name === 'string') {
    return tool.type === 'function' ? tool : { type: 'function', function: tool.function };
  }
  if (!isObject(tool) || typeof tool.name !== 'string') {
    throw new InputError(
      `tool ${index + 1} has no "name". In the column "tools", give each tool a name, a description and parameters.`,
    );
  }
  const members = Object.entries(tool).filter(([key]) => key !== 'type');
  const renamed = members.map(([key, value]) => [SCHEMA_KEYS.includes(key) ? 'parameters' : key, value]);
  return { type: 'function', function: Object.fromEntries(renamed) };
}

function withDecodedSchema(spec: Fields): Fields {
  if (!isObject(spec.function) || typeof spec.function.parameters !== 'string') return spec;
  const parameters = decoded(spec.function.parameters);
  return isObject(parameters) ? { ...spec, function: { ...spec.function, parameters } } : spec;
}

/** A column's tools in the shape of OpenAI's chat API. `undefined` if it holds something else, such as their names. */
export function readTools(column: Json, isPadded: boolean): Json[] | undefined {
  if (column === null || column === '') return [];
  const value = decoded(column);
  if (value === undefined && /^\s*\[?\s*\{/.test(String(column))) {
    throw new InputError('the tools are text, but not JSON. Save the list as JSON, with double quotes.');
  }
  const tools = (isList(value) ? value : [value ?? null]).map((tool) =>
    isObject(tool) ? (JSON.parse(writeStruct(tool, isPadded && value === column)) as Fields) : decoded(tool),
  );
  if (tools.length > 0 && !tools.some(isObject)) return undefined;
  return tools.map((tool, index) => withDecodedSchema(toSpec(tool, index)));
}

/** The JSON text of an object, kept as written under any number of encodings. Other text is returned as it is. */
function argumentText(value: Json, isPadded: boolean): string {
  if (typeof value !== 'string') return writeStruct(value ?? {}, isPadded);
  if (value.trim() === '') return '{}';
  return value.trimStart().startsWith('"') && isObject(decoded(value))
    ? argumentText(parseJson(value), isPadded)
    : value;
}

/** One call or a list of them, with or without OpenAI's `function` wrapper, or either as JSON text. */
export function readCalls(written: Json, isPadded: boolean): Call[] {
  if (written === null || written === '') return [];
  const value = decoded(written);
  return (isList(value) ? value : [value ?? null]).map((each) => {
    const outer = decoded(each);
    const call = isObject(outer) && isObject(outer.function) ? outer.function : outer;
    if (!isObject(outer) || !isObject(call) || typeof call.name !== 'string') {
      throw new InputError('a tool call is not JSON with a "name" and "arguments". Correct it, or remove the row.');
    }
    const id = outer.call_id ?? outer.id ?? '';
    const given = call.arguments ?? call.parameters ?? call.args ?? call.input ?? null;
    const text = argumentText(given, isPadded && value === written && outer === each);
    return { name: call.name, arguments: text, ...(id !== '' && { id: String(id) }) };
  });
}

export function hasObjectArguments({ function: call }: ToolCall): boolean {
  try {
    return isObject(JSON.parse(call.arguments));
  } catch {
    return false;
  }
}
