import { z } from 'zod';

/** For each column of class labels, the name of each integer. */
export type ClassNames = ReadonlyMap<string, readonly string[]>;

const name = z.union([z.string(), z.number(), z.boolean()]).transform(String);
/** A card writes `{ '0': neg, '1': pos }`, and JavaScript orders such keys by their number. */
const names = z.union([
  z.array(name),
  z.record(z.string().regex(/^\d+$/), name).transform((each) => Object.values(each)),
]);

/** Where `datasets` puts the type of a column, or of its list's items: in a card, and in a Parquet file. */
const NESTING = ['dtype', 'sequence', 'list', 'large_list', 'class_label', 'feature', 0];

function namesOf(type: unknown): string[] | undefined {
  if (typeof type !== 'object' || type === null) return undefined;
  // A list of named features is a struct, whose members are not the column.
  if (Array.isArray(type) && type.some((member) => typeof Object(member).name === 'string')) return undefined;
  const inner: Record<string | number, unknown> = Object(type);
  const own = names.safeParse(inner.names).data;
  return own?.length ? own : NESTING.map((key) => namesOf(inner[key])).find(Boolean);
}

/** Reads the `features` of `datasets`: a card's list of them, or the object in a Parquet file's metadata. */
export function classNamesIn(features: unknown): ClassNames {
  const columns: [string, unknown][] = Array.isArray(features)
    ? features.map((feature) => [String(Object(feature).name), feature])
    : Object.entries(features ?? {});
  return new Map(
    columns.flatMap(([column, type]) => {
      const found = namesOf(type);
      return found ? [[column, found] as const] : [];
    }),
  );
}
