/** What the addon's methods take. */

/** Names device memory. A stale or foreign handle throws. Where a buffer is optional, 0 is none. */
export type BufferHandle = number;

/**
 * How a packed matrix holds its values. `fp4` has the values of MXFP4. Experts cannot be in `int16`.
 *
 * On the CPU, products with `int16` round the activations to 16 bits, and with the formats after it to 8 bits in blocks
 * of 32. A GPU rounds them to bf16, and has no `int16`.
 */
export const PRECISION = { f32: 0, bf16: 1, mxfp4: 2, int16: 3, int8: 4, int4: 5, fp4: 6 } as const;
export type PrecisionCode = (typeof PRECISION)[keyof typeof PRECISION];

/** How a block of MXFP4 or MXFP8 chooses its scale. See `@temperkit/qat-mxfp4`. */
export const SCALE_RULE = { even: 0, floor: 1, rceil: 2 } as const;
export type ScaleRuleCode = (typeof SCALE_RULE)[keyof typeof SCALE_RULE];

/** The tokens in a cache page. */
export const PAGE_TOKENS = 16;

export type MatrixArguments = [matrix: BufferHandle, precision: PrecisionCode, outputs: number, inputs: number];
/** A token's row of `qkv` is its query heads, then its key heads, then its value heads. */
export type HeadArguments = [queryHeads: number, keyHeads: number, headSize: number];
/** A token sees the last `window` tokens, by default all. `scale` multiplies scores, and is by default 1/√headSize. */
export type AttentionOptions = [window?: number, scale?: number];
/** In each of `rows` rows of `stride` floats, `groups` slices of `width` floats from `offset` on. */
export type SliceArguments = [rows: number, stride: number, offset: number, groups: number, width: number];
/**
 * Each row draws from its allowed tokens, of those the likeliest `topK`, and of those the fewest likeliest that reach
 * `topP`. `allowed` lists the rows' tokens end to end. A `topK` or a count of 0 is no limit.
 */
export type NarrowingArguments = [topP: Float64Array, topK: Int32Array, allowedCounts: Int32Array, allowed: Int32Array];
