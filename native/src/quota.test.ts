import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { processorQuota } from './quota.ts';

test.each([
  [{}, Number.POSITIVE_INFINITY],
  [{ 'cpu.max': 'max 100000\n' }, Number.POSITIVE_INFINITY],
  [{ 'cpu.max': '250000 100000\n' }, 2],
  [{ 'cpu.max': '50000 100000\n' }, 1],
  [{ 'cpu/cpu.cfs_quota_us': '-1\n', 'cpu/cpu.cfs_period_us': '100000\n' }, Number.POSITIVE_INFINITY],
  [{ 'cpu/cpu.cfs_quota_us': '300000\n', 'cpu/cpu.cfs_period_us': '100000\n' }, 3],
])('control group files %j allow %d processors', (files, expected) => {
  const root = mkdtempSync(join(tmpdir(), 'temperkit-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, 'cpu'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
  expect(processorQuota(root)).toBe(expected);
});
