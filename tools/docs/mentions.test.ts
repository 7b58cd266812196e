import { expect, test } from 'vitest';
import { commandProblems, spanProblems } from './mentions.ts';
import { PAGES, REFERENCE, read, tokensOf, WRITTEN_PAGES } from './pages.ts';
import { commandsIn } from './shell.ts';

test('the commands, flags and settings that pages name exist', () => {
  const manual = [...WRITTEN_PAGES, `${REFERENCE}/commands.md`];
  const problems = PAGES.flatMap((page) => {
    const check = manual.includes(page) ? spanProblems : commandProblems;
    return tokensOf(read(page))
      .flatMap(({ type, lang, text }) => (type === 'codespan' ? text : lang === 'sh' ? commandsIn(text) : []))
      .flatMap((code) => check(code, page).map((problem) => `${page}: ${code}: ${problem}`));
  });
  expect(problems).toEqual([]);
});

test.each([
  'temperkit judge rank FILE --url URL --json',
  "temperkit chat --model a 'Is --loud a flag?' | jq --raw-output .",
  'temperkit export RUN [--format gguf|onnx]',
  'npm run -s temperkit -- run a.yaml --set domains.a.judge.url=URL --set stages.0.options.steps=2',
  'npm run -s example -- calendar --data DIR --dry-run',
  'export --format gguf',
  '--dry-run',
  'model.lora: { rank: 16 }',
  'model.safetensors',
  'git log --oneline',
])('%s passes', (span) => expect(spanProblems(span, 'README.md')).toEqual([]));

test.each([
  'temperkit trian',
  'temperkit judge rnak',
  'npx temperkit chat --dry-run',
  'A=1 temperkit export RUN --format ggml',
  'cd a && npm run -s temperkit -- run a.yaml --set rl.step=2',
  'npm run nothing',
  'npm run bench -- --no-such-flag',
  'npm start -- --minutes 5',
  'export --fromat gguf',
  '--dry-rnu',
  '--format ggml',
  'rollouts.lamda',
])('%s fails', (span) => expect(spanProblems(span, 'README.md')).toHaveLength(1));
