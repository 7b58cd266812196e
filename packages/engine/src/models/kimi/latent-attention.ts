/**
 * Multi-head latent attention, with nothing rotated, and K3's gate on its output.
 *
 * Keys and values are expanded from the latent and go through ordinary attention, so it is they that are cached. Caching
 * the latent would need its projection folded into the queries, and the trainer would have to follow for bit equality.
 */
import type { Activation, ColumnPiece, Heads } from '../../ops/ops.ts';
import type { Tape } from '../../tape.ts';
import type { Attend } from '../architecture.ts';
import { allOf, chain, linear, matrix, norm, type Piece } from '../kit/pieces.ts';
import type { KimiConfig, LatentConfig } from './config.ts';

export type LatentAttention = (tape: Tape, x: Activation, attend: Attend, addend?: Activation) => Activation;

/** Whatever `rms_norm_eps` says. */
const INNER_NORM = { epsilon: 1e-6 };

/** Attention has one even size for keys and values, so zeros pad them to it. */
export function latentHeads({ heads, own, shared, value }: LatentConfig): Heads {
  return { queries: heads, keys: heads, size: 2 * Math.ceil(Math.max(own + shared, value) / 2) };
}

/** How to make `qkv` of the queries, the expanded latent and the compressed row; and how to unpad attention's output. */
function layoutsOf(latent: LatentConfig): { qkv: ColumnPiece[]; values: ColumnPiece[] } {
  const { heads, rank, own, shared, value } = latent;
  const [key, { size }] = [own + shared, latentHeads(latent)];
  const piece = (source: number, from: number, count: number): ColumnPiece => ({ source, from, count });
  const zerosAfter = (used: number): ColumnPiece => piece(-1, 0, size - used);
  const eachHead = (pieces: (head: number) => ColumnPiece[]): ColumnPiece[] =>
    Array.from({ length: heads }, (_, head) => pieces(head).filter(({ count }) => count > 0)).flat();
  return {
    qkv: [
      ...eachHead((head) => [piece(0, head * key, key), zerosAfter(key)]),
      ...eachHead((head) => [piece(1, head * (own + value), own), piece(2, rank, shared), zerosAfter(key)]),
      ...eachHead((head) => [piece(1, head * (own + value) + own, value), zerosAfter(value)]),
    ],
    values: eachHead((head) => [piece(0, head * size, value)]),
  };
}

export function latentAttention(prefix: string, { hidden, latent }: KimiConfig): Piece<LatentAttention> {
  const { heads, queryRank, rank, own, shared, value } = latent;
  const [key, { size }] = [own + shared, latentHeads(latent)];
  const queries = queryRank
    ? chain(
        linear(`${prefix}q_a_proj`, queryRank, hidden),
        norm(`${prefix}q_a_layernorm`, queryRank, INNER_NORM),
        linear(`${prefix}q_b_proj`, heads * key, queryRank, { headRows: key }),
      )
    : linear(`${prefix}q_proj`, heads * key, hidden, { headRows: key });
  const compression = linear(`${prefix}kv_a_proj_with_mqa`, rank + shared, hidden);
  const expansion = chain(
    norm(`${prefix}kv_a_layernorm`, rank, INNER_NORM),
    linear(`${prefix}kv_b_proj`, heads * (own + value), rank, { headRows: own + value }),
  );
  const gate = latent.gated ? linear(`${prefix}g_proj`, heads * value, hidden) : undefined;
  const output = matrix(`${prefix}o_proj`, hidden, heads * value);
  const tapeFloats = rank + heads * (4 * size + 2 * value + 1) + hidden;

  return {
    ...allOf(queries, compression, expansion, gate, { specs: [output], tapeFloats }),
    build(parameters) {
      const [toQueries, compress] = [queries.build(parameters), compression.build(parameters)];
      const [expand, toGate] = [expansion.build(parameters), gate?.build(parameters)];
      const fromHeads = parameters.projection(output.name);
      const layouts = layoutsOf(latent);
      const latentOnly = [{ source: 0, from: 0, count: rank }];
      return (tape, x, attend, addend) => {
        const { ops } = tape;
        const join = (pieces: ColumnPiece[], ...sources: Activation[]): Activation =>
          tape.record(ops.joinColumns(sources, pieces), ...sources);
        let query = toQueries(tape, x);
        // Attention scales by the padded size.
        if (size > key) query = tape.record(ops.scale(query, Math.sqrt(size / key)), query);
        const compressed = compress(tape, x);
        const expanded = expand(tape, join(latentOnly, compressed));
        let read = attend(tape, join(layouts.qkv, query, expanded, ...(shared > 0 ? [compressed] : [])));
        if (size > value) read = join(layouts.values, read);
        if (!toGate) return fromHeads(tape, read, addend);
        const opening = toGate(tape, x);
        return fromHeads(tape, tape.record(ops.gates.sigmoid(read, opening), read, opening), addend);
      };
    },
  };
}
