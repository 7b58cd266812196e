export const BACKENDS = ['native', 'wasm', 'tensorflow'] as const;
export type Backend = (typeof BACKENDS)[number];
