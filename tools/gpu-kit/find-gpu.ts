/** Prints the GPU, or why there is none. It is a program of its own, since it needs the path to CUDA's libraries. */
import { existsSync } from 'node:fs';
import { findGpu } from '@temperkit/native';

const found = findGpu();
const hasDriver = ['/dev/nvidiactl', '/dev/dxg'].some(existsSync);
console.log(JSON.stringify(found.gpu ?? { reason: hasDriver ? found.reason : 'no NVIDIA driver is loaded' }));
