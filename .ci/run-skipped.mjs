// Runs again each test file in which the named report of vitest has a skipped test.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const { testResults } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const files = testResults.flatMap(({ name, assertionResults }) =>
  assertionResults.some(({ status }) => status !== 'passed') ? name : [],
);
assert.ok(
  files.some((file) => file.includes('packages/sandbox/')),
  'no test of the sandboxes was skipped, so bubblewrap was not hidden',
);
execFileSync('npm', ['test', '--', ...files], { stdio: 'inherit' });
