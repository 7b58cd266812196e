export { NativeBackend } from './backend.ts';
