/** Code that runs against hidden tests. English names the steps from the last to the first, and JavaScript the other way. */
import { pick, type Random, randomInt, shuffled } from '@temperkit/core';
import { type Kind, OPENINGS, type Style } from './kind.ts';

export const FILE = 'f.js';
export const INPUTS = [
  [3, 8, 1, 6, 9, 4, 7],
  [2, 5, 12, 7, 4, 11],
  [9, 9, 2, 10, 3, 6, 1, 8],
  [14, 1, 5, 6, 13],
  [4, 7, 10, 3, 15, 2, 8],
  [6, 11, 8, 5, 2, 9, 12],
];

/** `#` stands for a digit. `run` is the reference, which the code is never derived from. */
interface Step<Result> {
  text: string;
  code: string;
  run(xs: number[], k: number): Result;
}

const STEPS: readonly Step<number[]>[] = [
  { text: 'the odd ones of ', code: '.filter(x=>x%2)', run: (xs) => xs.filter((x) => x % 2 !== 0) },
  { text: 'the even ones of ', code: '.filter(x=>x%2==0)', run: (xs) => xs.filter((x) => x % 2 === 0) },
  { text: 'the triples of ', code: '.map(x=>x*3)', run: (xs) => xs.map((x) => 3 * x) },
  { text: 'the squares of ', code: '.map(x=>x*x)', run: (xs) => xs.map((x) => x ** 2) },
  { text: 'the reverse of ', code: '.reverse()', run: (xs) => xs.toReversed() },
  { text: 'the sorted ', code: '.sort((a,b)=>a-b)', run: (xs) => xs.toSorted((a, b) => a - b) },
  { text: '# more than each of ', code: '.map(x=>x+#)', run: (xs, k) => xs.map((x) => x + k) },
  { text: 'those over # of ', code: '.filter(x=>x>#)', run: (xs, k) => xs.filter((x) => x > k) },
  { text: 'the first # of ', code: '.slice(0,#)', run: (xs, k) => xs.slice(0, k) },
  { text: 'all but the first # of ', code: '.slice(#)', run: (xs, k) => xs.slice(k) },
];
const ENDS: readonly Step<number | number[] | undefined>[] = [
  { text: 'the sum of ', code: '.reduce((a,b)=>a+b,0)', run: (xs) => xs.reduce((sum, x) => sum + x, 0) },
  { text: 'the last of ', code: '.at(-1)', run: (xs) => xs.at(-1) },
  { text: 'the list of ', code: '.slice()', run: (xs) => xs },
];
const [ASK, XS, HEAD, DONE] = [`Write f(xs) in ${FILE}: `, 'xs.', 'const f=xs=>xs', 'Done.'];
const [THEN, IS] = ['then ', 'is '];

const withDigit = <Result>(random: Random, step: Step<Result>) => {
  const k = randomInt(random, 1, 5);
  const [text, code] = [step.text.replace('#', `${k}`), step.code.replace('#', `${k}`)];
  return { text, code, run: (xs: number[]) => step.run(xs, k) };
};

export const functions: Kind = {
  words: [
    FILE,
    ASK,
    XS,
    HEAD,
    DONE,
    THEN,
    IS,
    ...[...STEPS, ...ENDS].flatMap(({ text, code }) => [text, code].flatMap((part) => part.split('#'))),
  ],
  draw(random) {
    const steps = shuffled(STEPS, random)
      .slice(0, randomInt(random, 2, 3))
      .map((step) => withDigit(random, step));
    const end = withDigit(random, pick(ENDS, random));
    const outputsOf = (order: typeof steps) =>
      INPUTS.map((input) => JSON.stringify(end.run(order.reduce((xs, { run }) => run(xs), input)) ?? null));
    const outputs = outputsOf(steps);
    const answer = `[${outputs}]`;
    // The tests must tell functions apart, and the order of the steps must matter.
    if (new Set(outputs).size < 4 || `[${outputsOf(steps.toReversed())}]` === answer) return functions.draw(random);

    const all = [...steps, end];
    const thinking: Record<Style, string> = {
      hasty: '',
      terse: '',
      plain: all.map(({ text }) => text).join(THEN),
      thorough: all.map(({ text, code }) => `${text}${IS}${code}`).join(THEN),
    };
    return {
      // Two descriptions of the same function are one task.
      key: answer,
      prompt: `${ASK}${all
        .toReversed()
        .map(({ text }) => text)
        .join('')}${XS}`,
      answer,
      solve(style) {
        const written = style === 'hasty' ? [...steps.toReversed(), end] : all;
        return [
          {
            thinking: OPENINGS[style] + thinking[style],
            path: FILE,
            content: HEAD + written.map(({ code }) => code).join(''),
          },
          { thinking: '', reply: DONE },
        ];
      },
    };
  },
};
