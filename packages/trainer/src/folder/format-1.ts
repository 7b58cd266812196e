/** Format 1 stored no stage's kind or needs. All its runs were of one recipe, so its ids and settings imply them. */
import { z } from 'zod';

const recordsSchema = z.record(z.string(), z.looseObject({ settings: z.record(z.string(), z.unknown()) }));

const KINDS: Readonly<Record<string, string>> = { sft: 'sft', 'mopd-sft': 'sft', mopd: 'mopd', draft: 'draft' };

export const kindInFormat1 = (id: string): string => KINDS[id] ?? 'rl';

export function withKindsAndNeeds(stages: unknown): unknown {
  const { data } = recordsSchema.safeParse(stages);
  if (!data) return stages;
  const ids = Object.keys(data);
  const domainOf = (id: string) =>
    Object.keys(data[id]?.settings ?? {}).find((key) => /^domains\..*\.train$/.test(key));
  const buildsOn = (id: string, earlier: string): boolean =>
    kindInFormat1(id) !== 'rl' || earlier === 'sft' || domainOf(id) === domainOf(earlier);
  return Object.fromEntries(
    ids.map((id, index) => {
      const needs = id === 'sft' ? ['synthesize'] : ids.slice(0, index).filter((earlier) => buildsOn(id, earlier));
      return [id, { kind: kindInFormat1(id), needs, ...data[id] }];
    }),
  );
}
