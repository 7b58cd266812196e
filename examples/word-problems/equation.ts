import { InputError } from '@temperkit/core';

export type Operator = '+' | '-' | '*' | '/';

export interface Step {
  left: Equation;
  operator: Operator;
  right: Equation;
}

export type Equation = number | Step;

const APPLY: Record<Operator, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

const isOperator = (symbol: string | undefined): symbol is Operator => Object.hasOwn(APPLY, symbol ?? '');

/** Reads SVAMP's notation, in which every operation has its own brackets: `( ( 4.0 - 2.0 ) + 3.0 )`. */
export function parseEquation(text: string): Equation {
  const symbols = text.match(/\d+(?:\.\d+)?|\S/g) ?? [];
  const fail = (): never => {
    throw new InputError(`cannot read the equation "${text}". Bracket each operation, as in "( 4.0 - 2.0 )".`);
  };
  const read = (): Equation => {
    const symbol = symbols.shift() ?? fail();
    if (symbol !== '(') return /^\d/.test(symbol) ? Number(symbol) : fail();
    const [left, operator, right, close] = [read(), symbols.shift(), read(), symbols.shift()];
    return isOperator(operator) && close === ')' ? { left, operator, right } : fail();
  };
  const equation = read();
  return symbols.length === 0 ? equation : fail();
}

/** Rounded to 12 digits, so that 0.1 + 0.2 is 0.3. */
export function evaluate(equation: Equation): number {
  if (typeof equation === 'number') return equation;
  return Number(APPLY[equation.operator](evaluate(equation.left), evaluate(equation.right)).toPrecision(12));
}

/** The operations in the order that they are worked. */
export function stepsOf(equation: Equation): Step[] {
  return typeof equation === 'number' ? [] : [...stepsOf(equation.left), ...stepsOf(equation.right), equation];
}

export function operandsOf(equation: Equation): number[] {
  return typeof equation === 'number' ? [equation] : [...operandsOf(equation.left), ...operandsOf(equation.right)];
}

/** As a person writes it: `(4 - 2) + 3`. */
export function formatEquation(equation: Equation): string {
  if (typeof equation === 'number') return String(equation);
  const side = (part: Equation): string => (typeof part === 'number' ? String(part) : `(${formatEquation(part)})`);
  return `${side(equation.left)} ${equation.operator} ${side(equation.right)}`;
}
