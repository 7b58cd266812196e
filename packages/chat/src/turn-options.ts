import { InputError, type JsonSchema } from '@temperkit/core';
import type { TurnOptions } from './format.ts';

/** The options that change a prompt, with defaults and a request's other fields left out. Undefined if there are none. */
export function optionsInForce({ tools, toolChoice, responseFormat }: TurnOptions): TurnOptions | undefined {
  const options = {
    ...(tools && tools.length !== 0 && { tools }),
    ...(toolChoice && toolChoice !== 'auto' && { toolChoice }),
    ...(responseFormat && responseFormat.type !== 'text' && { responseFormat }),
  };
  return Object.keys(options).length > 0 ? options : undefined;
}

/** Whether the options say something about one turn, which later prompts then leave out. */
export function holdsForOneTurn(options: TurnOptions = {}): boolean {
  const { toolChoice, responseFormat } = optionsInForce(options) ?? {};
  return toolChoice !== undefined || responseFormat !== undefined;
}

/** The schema that sampling must keep to, if any. */
export function strictSchema({ responseFormat }: TurnOptions = {}): JsonSchema | undefined {
  if (responseFormat?.type !== 'json_schema' || !responseFormat.json_schema?.strict) return undefined;
  const { schema } = responseFormat.json_schema;
  if (typeof schema === 'object' && schema !== null) return schema;
  throw new InputError('A strict "responseFormat" needs an object as its "json_schema.schema".');
}
