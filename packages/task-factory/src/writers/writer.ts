import type { Document } from '@temperkit/environments';
import type { Refinement } from '../graph.ts';
import type { Columns } from '../manifest.ts';
import type { Rejection } from '../rejection.ts';
import type { Search } from '../search/search.ts';

export const KINDS = ['search', 'code', 'office'] as const;
export type Kind = (typeof KINDS)[number];

interface Means {
  search: Search;
  /** Derive every choice from this, and a resumed run makes the same ones. */
  seed: number;
  signal?: AbortSignal;
}

export interface Brief extends Means {
  kind: Kind;
  /** Related concepts, from a seed down to the finest. */
  path: readonly string[];
  /** The fewest passages that a question rests on. */
  hops: number;
}

export interface Question {
  answer: string;
  question: string;
  /** How to get there: each query finds its passage, and the last passage holds the answer. */
  steps: { query: string; passage: Document }[];
}

/** A question, or a manifest's columns. */
export type Draft = Question | Columns;

/** Nothing that a writer gives is trusted. If it throws, the run stops and can be resumed. */
export interface Writer {
  /** A run resumes only under the same id. */
  id: string;
  kinds: readonly Kind[];
  /** How many concepts to grow, unless the caller says. Default 100. */
  graphSize?: number;
  /** Topics to start from if the caller has none, best first. */
  seeds?(seed: number): string[];
  /** The finer concepts, none for an atomic one, or `null` if it cannot tell. Without this there is no graph. */
  refine?(request: Refinement & Means): Promise<string[] | null>;
  write(brief: Brief): Promise<Draft | Rejection>;
}
