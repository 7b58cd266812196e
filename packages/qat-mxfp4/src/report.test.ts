import { expect, it } from 'vitest';
import { errorReport } from './index.ts';

const block = (...values: number[]) => [...values, ...Array(32 - values.length).fill(0)];
const tensors = [
  { name: 'exact', values: block(3, 4) },
  { name: 'zeros', values: block() },
  { name: 'outlier', values: block(7.5, 0.25) },
];

it('lists the worst tensor first, and totals over values', () => {
  const report = errorReport(tensors.values(), { scaleRule: 'floor' });
  const squaredError = 1.5 ** 2 + 0.25 ** 2;
  const squares = 7.5 ** 2 + 0.25 ** 2;
  expect(report.tensors[0]).toEqual({
    name: 'outlier',
    count: 32,
    bytes: 17,
    relativeError: Math.sqrt(squaredError / squares),
    maxError: 1.5,
    saturatedShare: 1 / 32,
    zeroedShare: 1 / 32,
  });
  expect(report.tensors.slice(1).map(({ relativeError }) => relativeError)).toEqual([0, 0]);
  expect(report.total).toEqual({
    count: 96,
    bytes: 51,
    relativeError: Math.sqrt(squaredError / (squares + 25)),
    maxError: 1.5,
    saturatedShare: 1 / 96,
    zeroedShare: 1 / 96,
  });
});

it('reports on MXFP8, and says what it used', () => {
  const report = errorReport(tensors, { format: 'mxfp8' });
  expect(report).toMatchObject({ format: 'mxfp8', scaleRule: 'even', total: { bytes: 99, maxError: 0.5 } });
});

it('names the tensor that it cannot quantise', () => {
  expect(() => errorReport([...tensors, { name: 'bad', values: block(Number.NaN) }])).toThrow('"bad" holds NaN');
});
