/** A task with all that it takes to run it. `environment` names its tools and verifier; the rest are a row's columns. */
import type { Task } from '@temperkit/core';
import { z } from 'zod';

const text = z.string().trim().min(1);
const files = z.record(text, z.string());
const object = z.record(z.string(), z.json());

/** A reply, or a call of a tool. */
const move = z.union([z.string(), z.strictObject({ name: text, arguments: object.default({}) })]);
const moves = z.strictObject({ moves: z.array(move).min(1) });
const written = z.strictObject({ files });

const shared = { formatVersion: z.literal(1), id: text, prompt: text, concepts: z.array(text).default([]) };

export const manifestSchema = z.discriminatedUnion('environment', [
  z.strictObject({
    ...shared,
    environment: z.literal('search'),
    answer: text,
    documents: z.array(z.strictObject({ name: text, text })).min(1),
    /** The documents to read, in order. */
    chain: z.array(text).min(1),
    /** Only the last of them, since the environment takes any one source as evidence. */
    sources: z.array(text).min(1),
    reference: moves,
  }),
  z.strictObject({
    ...shared,
    environment: z.literal('function'),
    stub: text,
    test: text,
    example_test: z.string().default(''),
    reference: written,
  }),
  z.strictObject({
    ...shared,
    environment: z.literal('repository'),
    files,
    hidden_tests: z.array(object).min(1),
    visible_tests: z.array(object).default([]),
    reference: written,
  }),
  z.strictObject({ ...shared, environment: z.literal('office'), scenario: object, reference: moves }),
]);

export type Manifest = z.output<typeof manifestSchema>;
export type Move = z.output<typeof move>;

/** A manifest's own columns, before they are checked. */
export interface Columns {
  environment: Manifest['environment'];
  prompt: string;
  [column: string]: unknown;
}

/** The task that a recipe reads from this manifest's row. */
export function taskOf(manifest: Manifest): Task {
  const messages = [{ role: 'user' as const, content: manifest.prompt }];
  if (manifest.environment === 'search') {
    const { id, prompt: _, answer, ...metadata } = manifest;
    return { id, messages, answer, metadata };
  }
  const { id, prompt: _, ...metadata } = manifest;
  return { id, messages, metadata };
}
