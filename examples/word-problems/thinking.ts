import { type Equation, evaluate, formatEquation, type Operator, operandsOf, type Step, stepsOf } from './equation.ts';
import { FUNCTION_WORDS } from './stories.ts';

/** From shortest to longest. A cold start that has seen all three has lengths for a budget to choose among. */
export const STYLES = ['equation', 'steps', 'checked'] as const;
export type Style = (typeof STYLES)[number];

const IN_WORDS: Record<Operator, (a: number, b: number) => string> = {
  '+': (a, b) => `Add ${a} and ${b}`,
  '-': (a, b) => `Subtract ${b} from ${a}`,
  '*': (a, b) => `Multiply ${a} by ${b}`,
  '/': (a, b) => `Divide ${a} by ${b}`,
};
const INVERSE: Record<Operator, Operator> = { '+': '-', '-': '+', '*': '/', '/': '*' };
const QUOTED_WORDS = 2;

function workStep(step: Step): string {
  const [a, b] = [evaluate(step.left), evaluate(step.right)];
  return `${IN_WORDS[step.operator](a, b)}: ${a} ${step.operator} ${b} = ${evaluate(step)}.`;
}

/** Undoes the last step. Nothing undoes a product with zero, or a problem with no step. */
function check(equation: Equation): string[] {
  if (typeof equation === 'number' || (equation.operator === '*' && evaluate(equation.right) === 0)) return [];
  const { left, operator, right } = equation;
  return [`Check: ${evaluate(equation)} ${INVERSE[operator]} ${evaluate(right)} = ${evaluate(left)}, which fits.`];
}

/** Each way in which the prompt states `value`, with the words that it counts: "26 salty cookies", "$4". */
function mentions(prompt: string, value: number): string[] {
  return [...prompt.matchAll(/(\$?)(\d+(?:\.\d+)?)((?: [A-Za-z][A-Za-z'-]*)*)/g)]
    .filter(([, , digits]) => Number(digits) === value)
    .map(([, currency, , following = '']) => {
      if (currency) return `$${value}`;
      const words = following.split(' ').slice(1, QUOTED_WORDS + 1);
      const end = words.findIndex((word) => word !== 'more' && FUNCTION_WORDS.has(word));
      return [value, ...(end < 0 ? words : words.slice(0, end))].join(' ');
    });
}

/** Where the prompt states a number in two ways, the equation doesn't say which it means, so the number stands alone. */
function quantities(prompt: string, equation: Equation): string {
  const quoted = operandsOf(equation).map((value) => {
    const [only, ...others] = new Set(mentions(prompt, value));
    return only !== undefined && others.length === 0 ? only : String(value);
  });
  return `The problem gives ${new Intl.ListFormat('en-GB').format(quoted)}.`;
}

/** Thinking for a problem, written from its equation. */
export function writeThinking({ prompt, equation }: { prompt: string; equation: Equation }, style: Style): string {
  const answer = evaluate(equation);
  if (style === 'equation')
    return typeof equation === 'number' ? `${answer}` : `${formatEquation(equation)} = ${answer}`;
  const steps = [...stepsOf(equation).map(workStep), `So the result is ${answer}.`];
  return (style === 'steps' ? steps : [quantities(prompt, equation), ...steps, ...check(equation)]).join(' ');
}
