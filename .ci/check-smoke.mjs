// Fails unless every stage of the run whose summary.json is named has done its job, and its sampler agreed with its trainer.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** On the general tasks, a model that has not learned XTML scores 0, and one that guesses about 0.1. */
const LEAST_SCORE = 0.2;

/** With no gradient an expert is its cold start, and with the wrong sign it is no better. */
const LEAST_GAIN = 0.05;

const { evals, comparisons, comparedTokens, maxLogprobGap, drafts } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
assert.equal(maxLogprobGap, 0, `the sampler and the trainer differ by ${maxLogprobGap}`);
assert.ok(comparedTokens > 0, 'no token was compared between the sampler and the trainer');
const gains = comparisons.filter(({ model, effort }) => model === 'expert' && effort === 'max');
const gain = gains.reduce((sum, { difference }) => sum + difference, 0) / gains.length;
assert.ok(gain > LEAST_GAIN, `RL has not learned: the max experts gain ${gain.toFixed(3)} over the cold start`);
for (const [name, count] of Object.entries({ 'cold-start': 3, expert: 9, student: 9 })) {
  const rows = evals.filter(({ model, decoding }) => model === name && decoding === 'sampled');
  assert.equal(rows.length, count, `the ${name} has ${rows.length} scores`);
  const general = evals.filter(({ model, domain }) => model === name && domain === 'general');
  const mean = general.reduce((sum, { score }) => sum + score, 0) / general.length;
  assert.ok(mean > LEAST_SCORE, `the ${name} scores ${mean} on the general tasks`);
}
const greedy = evals.filter(({ decoding }) => decoding === 'greedy').map(({ model }) => model);
assert.deepEqual([...new Set(greedy)], ['cold-start']);
assert.ok(drafts.accepted[0] > 0, 'no drafted token was accepted');
const audit = readFileSync(join(dirname(process.argv[2]), 'judge/general/audit.jsonl'), 'utf8');
const matches = audit.split('\n').flatMap((line) => (line ? JSON.parse(line).matches : []));
assert.ok(
  matches.some(({ outcome }) => outcome === 'judged'),
  'the judge gave no verdict',
);
console.log(`RL gains ${gain.toFixed(3)}. The student, the judge and the draft head all work.`);
