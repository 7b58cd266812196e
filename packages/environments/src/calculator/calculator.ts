import type { Tool } from '@temperkit/core';
import { defineTool } from '@temperkit/harness';
import { z } from 'zod';
import { numberEnvironment } from '../number/number.ts';
import type { Verifier } from '../verifier.ts';
import { calculate, SYNTAX } from './arithmetic.ts';

function calculatorTool(): Tool {
  return defineTool({
    name: 'calculate',
    description: `Works out one expression exactly. It knows ${SYNTAX}.`,
    parameters: z.strictObject({ expression: z.string().describe('Such as (12.5 + 7) * 3') }),
    run: ({ expression }) => calculate(expression),
  });
}

/** Maths with a calculator. It scores 1 when the reply's final answer is the task's number, however that was found. */
export function calculatorEnvironment(): Verifier {
  const tools = [calculatorTool()];
  return { ...numberEnvironment(), tools: () => tools };
}
