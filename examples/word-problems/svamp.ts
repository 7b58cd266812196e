import { InputError, messageOf } from '@temperkit/core';
import { readText } from '@temperkit/data';
import { z } from 'zod';
import { type Equation, evaluate, parseEquation } from './equation.ts';

export interface Problem {
  id: string;
  body: string;
  prompt: string;
  equation: Equation;
  answer: number;
}

const rowSchema = z.object({
  ID: z.string(),
  Body: z.string().trim().min(1),
  Question: z.string().trim().min(1),
  Equation: z.string(),
  Answer: z.number(),
});

/** A third of the bodies lack a full stop, mostly because they end in an "If" clause that the question completes. */
export function joinPrompt(body: string, question: string): string {
  const joined = (): string => {
    if (/[.?!]$/.test(body)) return `${body} ${question}`;
    if (!/(^|[.?!]\s+)If\b(?!.*[.?!]\s)/.test(body)) return `${body}. ${question}`;
    return `${body.replace(/,$/, '')}, ${question.charAt(0).toLowerCase()}${question.slice(1)}`;
  };
  return joined()
    .replace(/\s+/g, ' ')
    .replace(/\$ (?=\d)/g, '$');
}

function located<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error).replace(/\s+/g, ' ') : messageOf(error);
    throw new InputError(`${place}: ${cause}`, { cause: error });
  }
}

function toProblem(value: unknown): Problem {
  const row = rowSchema.parse(value);
  const [prompt, equation] = [joinPrompt(row.Body, row.Question), parseEquation(row.Equation)];
  return { id: row.ID, body: row.Body, prompt, equation, answer: row.Answer };
}

/** Reads SVAMP.json, or the same rows as JSONL. Rows whose answer disagrees with their equation are set apart. */
export async function readSvamp(file: string): Promise<{ problems: Problem[]; dropped: Problem[] }> {
  const text = await readText(file);
  const all = text.trimStart().startsWith('[')
    ? located(file, (): unknown[] => JSON.parse(text)).map((row, i) =>
        located(`${file} row ${i + 1}`, () => toProblem(row)),
      )
    : text
        .split('\n')
        .flatMap((line, i) => (line.trim() ? located(`${file} line ${i + 1}`, () => toProblem(JSON.parse(line))) : []));
  const agrees = ({ equation, answer }: Problem): boolean => Math.abs(evaluate(equation) - answer) < 1e-6;
  return { problems: all.filter(agrees), dropped: all.filter((problem) => !agrees(problem)) };
}
