import { InputError, type Json, messageOf, type ToolResult, type ToolSpec } from '@temperkit/core';
import { imageSchema } from '@temperkit/images';
import { z } from 'zod';

/** The policy reads this, so a change of wording changes what a seed trains. */
const forModel = ({ path, message }: z.core.$ZodIssue): string =>
  path.length > 0 ? `"${path.join('.')}": ${message}` : message;

export type JsonObject = { readonly [key: string]: Json };

export interface ToolDefinition<Schema extends z.ZodType, Context> {
  name: string;
  description: string;
  /** An object schema. What `.describe()` says of a field reaches the model. */
  parameters: Schema;
  /** A string is read as it is, `{ content, images }` as text with images, and anything else as JSON. */
  run(args: z.output<Schema>, context: Context): unknown;
}

/** With the default context, this is core's `Tool`. */
export interface ToolWith<Context> {
  spec: ToolSpec;
  run(args: JsonObject, context: Context): Promise<ToolResult>;
}

const withImages = z.strictObject({ content: z.string().default(''), images: z.array(imageSchema).min(1) });

/** What the model reads of a tool's return value. */
export function toolResultOf(value: unknown): ToolResult {
  return typeof value === 'string' ? value : (withImages.safeParse(value).data ?? JSON.stringify(value) ?? 'Done.');
}

function jsonSchemaOf(name: string, parameters: z.ZodType): JsonObject {
  try {
    const { $schema: _, ...schema } = z.toJSONSchema(parameters, { io: 'input' });
    if (schema.type !== 'object') throw new Error('they are not an object');
    return schema as JsonObject;
  } catch (error) {
    throw new InputError(
      `Tool "${name}": its parameters cannot be shown to a model: ${messageOf(error)}. Use z.object() with JSON fields.`,
    );
  }
}

/** A tool that runs only on arguments that fit its zod schema. */
export function defineTool<Schema extends z.ZodType, Context = { signal?: AbortSignal }>(
  definition: ToolDefinition<Schema, Context>,
): ToolWith<Context> {
  const { name, description, parameters } = definition;
  if (!/^[\w-]{1,64}$/.test(name)) {
    throw new InputError(`"${name}" cannot name a tool. Use 1 to 64 letters, digits, "_" or "-".`);
  }
  return {
    spec: { type: 'function', function: { name, description, parameters: jsonSchemaOf(name, parameters) } },
    async run(args, context) {
      const parsed = await parameters.safeParseAsync(args);
      if (!parsed.success)
        throw new InputError(`${name} did not run. ${parsed.error.issues.map(forModel).join('; ')}.`);
      return toolResultOf(await definition.run(parsed.data, context));
    },
  };
}
