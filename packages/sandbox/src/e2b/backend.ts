export function openE2b(..._: unknown[]): never {
  throw new Error('not yet');
}
