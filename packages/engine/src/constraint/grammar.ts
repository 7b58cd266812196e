/**
 * A JSON schema as a pattern. Whatever matches is valid, but not all that is valid matches: properties come in the
 * schema's order, and the only white space is an optional space at the start and after a colon or a comma.
 */
import { InputError } from '@temperkit/core';
import { enforceableKeywords, type Keywords, readKeywords, TYPES, type TypeName } from './keywords.ts';
import type { Pattern, Patterns } from './patterns.ts';
import { character, MOST_DECIMALS, number } from './scalars.ts';

/** How deep a value may nest where the schema allows anything. */
const FREE_DEPTH = 6;

function isOfType(value: unknown, type: TypeName): boolean {
  if (type === 'integer') return Number.isInteger(value);
  return type === (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
}

function lookUp(root: unknown, reference: string): unknown {
  const [start, ...steps] = reference.split('/');
  return steps.reduce(
    (node, step) => {
      const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
      return typeof node === 'object' && node !== null && Object.hasOwn(node, key) ? Reflect.get(node, key) : undefined;
    },
    start === '#' ? root : undefined,
  );
}

export function compileSchema(p: Patterns, root: unknown, lenient = false): Pattern {
  const space = p.optional(p.text(' '));
  const [comma, colon] = [p.sequence(',', space), p.sequence(':', space)];
  const letter = character(p);
  const string = (least = 0, most = Infinity): Pattern => p.sequence('"', p.repeat(letter, least, most), '"');
  const list = (item: Pattern): Pattern => p.optional(p.sequence(item, p.repeat(p.sequence(comma, item), 0, Infinity)));
  const dictionary = (item: Pattern): Pattern => p.sequence('{', list(p.sequence(string(), colon, item)), '}');
  /** `null` while a definition is being compiled. */
  const definitions = new Map<string, Pattern | null>([['#', null]]);
  let free: Pattern | undefined;

  const anything = (depth: number): Pattern => {
    if (depth === 0) return value({ type: ['null', 'boolean', 'number', 'string'] }, '#');
    const inner = anything(depth - 1);
    return p.anyOf([inner, p.sequence('[', list(inner), ']'), dictionary(inner)]);
  };

  const array = (keywords: Keywords, path: string): Pattern => {
    const { prefixItems = [], items = true, minItems = 0, maxItems = Infinity } = keywords;
    const item = value(items, `${path}/items`);
    const heads = prefixItems.map((schema, index) => value(schema, `${path}/prefixItems/${index}`));
    if (heads.length === 0) heads.push(item);
    if (minItems > maxItems) return p.nothing;
    const tail = p.repeat(p.sequence(comma, item), Math.max(0, minItems - heads.length), maxItems - heads.length);
    const body = heads.reduceRight((rest, head, index) => {
      const more = index < maxItems ? p.sequence(index > 0 ? comma : '', head, rest) : p.nothing;
      return index >= minItems ? p.optional(more) : more;
    }, tail);
    return p.sequence('[', body, ']');
  };

  const object = ({ properties, required = [], additionalProperties = true }: Keywords, path: string): Pattern => {
    const extra = value(additionalProperties, `${path}/additionalProperties`);
    if (!properties && required.length === 0) return dictionary(extra);
    const listed = new Map(
      Object.entries(properties ?? {}).map(([name, schema]) => [name, value(schema, `${path}/properties/${name}`)]),
    );
    // The members from here to the end: as the object's first, and after an earlier one.
    let [opening, following] = [p.empty, p.empty];
    for (const name of [...new Set([...listed.keys(), ...required])].reverse()) {
      const members = p.sequence(JSON.stringify(name), colon, listed.get(name) ?? extra, following);
      const isRequired = required.includes(name);
      opening = p.anyOf([members, isRequired ? p.nothing : opening]);
      following = p.anyOf([p.sequence(comma, members), isRequired ? p.nothing : following]);
    }
    return p.sequence('{', opening, '}');
  };

  const byType: Record<TypeName, (keywords: Keywords, path: string) => Pattern> = {
    null: () => p.text('null'),
    boolean: () => p.anyOf([p.text('true'), p.text('false')]),
    integer: (bounds) => number(p, bounds, 0),
    number: (bounds) => number(p, bounds, MOST_DECIMALS),
    string: ({ minLength, maxLength }) => string(minLength, maxLength),
    array,
    object,
  };

  const definition = (reference: string, path: string): Pattern => {
    const known = definitions.get(reference);
    if (known) return known;
    const schema = lookUp(root, reference);
    if (known === null || schema === undefined) {
      if (lenient) return value(true, path);
      const fault = known === null ? 'is recursive, which cannot be enforced' : 'names nothing in this schema';
      throw new InputError(`The JSON schema at ${path}: "$ref" to ${reference} ${fault}.`);
    }
    definitions.set(reference, null);
    const pattern = value(schema, reference);
    definitions.set(reference, pattern);
    return pattern;
  };

  const value = (schema: unknown, path: string): Pattern => {
    if (schema === false) return p.nothing;
    const keywords = schema === true ? {} : lenient ? enforceableKeywords(schema) : readKeywords(schema, path);
    if (Object.keys(keywords).length === 0) {
      free ??= anything(FREE_DEPTH);
      return free;
    }
    if (keywords.$ref !== undefined) return definition(keywords.$ref, path);
    if (keywords.anyOf) return p.anyOf(keywords.anyOf.map((each, index) => value(each, `${path}/anyOf/${index}`)));
    const types = [keywords.type ?? TYPES].flat();
    const literals = keywords.const === undefined ? keywords.enum : [keywords.const];
    if (!literals) return p.anyOf(types.map((type) => byType[type](keywords, path)));
    const fitting = literals.filter((literal) => types.some((type) => isOfType(literal, type)));
    return p.anyOf(fitting.map((literal) => p.text(JSON.stringify(literal))));
  };

  const whole = p.sequence(space, value(root, '#'));
  if (whole === p.nothing) throw new InputError('No JSON that can be written fits the schema. Check its bounds.');
  return whole;
}
