import { expect, onTestFinished, test, vi } from 'vitest';
import { settingsOf } from '../options.ts';
import { FIXED_BYTES, sizesOf } from './sizes.ts';

const GB = 1e9;
const totalOf = ({ activationBytes, cacheBytes, hostCacheBytes }) => activationBytes + cacheBytes + hostCacheBytes;

test("sizes follow a container's limit, and leave room for the weights", () => {
  const limit = vi.spyOn(process, 'constrainedMemory');
  onTestFinished(() => limit.mockRestore());
  const under = (bytes) => {
    limit.mockReturnValue(bytes);
    return totalOf(sizesOf(settingsOf({}), 0.1 * GB));
  };
  expect(under(1.8 * GB)).toBeGreaterThan(2 * under(GB));
  expect(FIXED_BYTES + 0.1 * GB + under(GB)).toBeLessThan(GB);
});

test("a runtime's limit comes before the machine, and its own sizes before that", () => {
  const limited = sizesOf(settingsOf({ memory: 3 * GB }), GB, 64 * GB);
  expect(limited).toEqual(sizesOf(settingsOf({ memory: 3 * GB }), GB, 8 * GB));
  expect(FIXED_BYTES + GB + totalOf(limited)).toBeLessThan(3 * GB);
  expect(sizesOf(settingsOf({ memory: 3 * GB, cacheBytes: 8 }), GB)).toMatchObject({
    cacheBytes: 8,
    hostCacheBytes: 2,
  });
});
