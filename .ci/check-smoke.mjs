// Fails unless the run whose summary.json is named has learned, and its sampler agreed with its trainer.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

const { evals, maxLogprobGap } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const sampled = (name) => {
  const rows = evals.filter(({ model, decoding }) => model === name && decoding === 'sampled');
  assert.ok(rows.length > 0, `the ${name} was not evaluated`);
  return rows;
};

assert.equal(maxLogprobGap, 0, `the sampler and the trainer differ by ${maxLogprobGap}`);
const [, ceiling] = sampled('base')[0].ci95;
for (const { model, effort, score } of [...sampled('expert'), ...sampled('student')]) {
  assert.ok(score > ceiling, `the ${model} at ${effort} scores ${score}, and the base model up to ${ceiling}`);
}
console.log('Every expert, and the student at every effort, beats the base model.');
