/** A graph of concepts whose edges run from coarse to fine, and never in a circle. */
import { answerKey } from '@temperkit/environments';
import { inOrder } from './batch.ts';

export interface Concept {
  name: string;
  /** The coarser concepts. A seed starts with none. */
  parents: string[];
  /** `open`: not looked into, because the graph was full or deep enough, or the writer gave no usable reply. */
  status: 'refined' | 'atomic' | 'open';
}

export interface ConceptGraph {
  formatVersion: 1;
  concepts: Concept[];
}

export interface Refinement {
  /** From a seed down to the concept to refine. */
  path: string[];
  /** The graph's concepts, for reuse. */
  known: readonly string[];
}

export interface GraphOptions {
  seeds: readonly string[];
  /** Returns the finer concepts, none for an atomic one, or `null` if it cannot tell. */
  refine(request: Refinement): Promise<readonly string[] | null>;
  maxConcepts: number;
  /** Levels below the seeds. Default 4. */
  maxDepth?: number;
  /** Concepts that are refined at once. The graph does not depend on it. Default 1. */
  concurrency?: number;
  signal?: AbortSignal;
  onProgress?(concepts: number): void;
}

type Concepts = ReadonlyMap<string, Concept>;

/** From a seed to `name`, through the parent that found each concept. */
function lineage(concepts: Concepts, name: string): string[] {
  const parent = concepts.get(answerKey(name))?.parents[0];
  return parent === undefined ? [name] : [...lineage(concepts, parent), name];
}

function descendsFrom(concepts: Concepts, concept: Concept, ancestor: Concept): boolean {
  const above = new Set([concept.name]);
  for (const name of above) for (const parent of concepts.get(answerKey(name))?.parents ?? []) above.add(parent);
  return above.has(ancestor.name);
}

/** Grows level by level. Names that differ only in case, accents, punctuation or articles are one concept. */
export async function growGraph(options: GraphOptions): Promise<ConceptGraph> {
  const { seeds, refine, maxConcepts, maxDepth = 4, concurrency = 1, signal, onProgress } = options;
  const concepts = new Map<string, Concept>();
  const isFull = () => concepts.size >= maxConcepts;

  function add(name: string, parent?: Concept): void {
    const key = answerKey(name);
    const known = concepts.get(key);
    if (!known && key !== '' && !isFull()) {
      concepts.set(key, { name: name.trim(), parents: parent ? [parent.name] : [], status: 'open' });
    } else if (known && parent && !known.parents.includes(parent.name) && !descendsFrom(concepts, parent, known)) {
      known.parents.push(parent.name);
    }
  }

  for (const seed of seeds) add(seed);
  for (let depth = 0, done = 0; depth < maxDepth; depth++) {
    const known = [...concepts.values()].map(({ name }) => name);
    const level = [...concepts.values()]
      .slice(done)
      .map((concept) => ({ concept, path: lineage(concepts, concept.name) }));
    done = concepts.size;
    const ask = async ({ concept, path }: (typeof level)[number]) => ({
      concept,
      finer: await refine({ path, known }),
    });
    for (let start = 0; start < level.length && !isFull(); start += concurrency) {
      signal?.throwIfAborted();
      for await (const { concept, finer } of inOrder(level.slice(start, start + concurrency), ask)) {
        if (finer === null || isFull()) continue;
        concept.status = finer.length > 0 ? 'refined' : 'atomic';
        for (const name of finer) add(name, concept);
      }
      onProgress?.(concepts.size);
    }
  }
  return { formatVersion: 1, concepts: [...concepts.values()] };
}

/** A path from a seed for every edge, and for every seed the seed alone. */
export function pathsOf(graph: ConceptGraph): string[][] {
  const concepts = new Map(graph.concepts.map((concept) => [answerKey(concept.name), concept]));
  return graph.concepts.flatMap(({ name, parents }) =>
    parents.length === 0 ? [[name]] : parents.map((parent) => [...lineage(concepts, parent), name]),
  );
}
