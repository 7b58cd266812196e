export const BACKENDS = ['native', 'wasm', 'tensorflow'] as const;
export type Backend = (typeof BACKENDS)[number];

export const DEVICES = ['auto', 'cpu', 'cuda'] as const;
export type DeviceChoice = (typeof DEVICES)[number];

export const MATMULS = ['f32', 'int16'] as const;
export type Matmul = (typeof MATMULS)[number];
