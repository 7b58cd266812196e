import { InputError, type Task } from '@temperkit/core';
import type { AnyNode } from 'acorn';
import { z } from 'zod';
import { optionalColumn } from '../../parse.ts';
import { programOf, sourceOf } from '../syntax.ts';

export interface Stub {
  /** The function to write. */
  name: string;
  /** The stub as a whole file, with that function empty. */
  source: string;
  /** The same without it. Tests call these helpers, and never the agent's versions of them. */
  helpers: string;
  /** The helpers that can be constructors. */
  classes: string[];
}

function className(node: AnyNode): string[] {
  const name = node.type === 'ClassDeclaration' ? node.id?.name : functionName(node);
  return name && (node.type === 'ClassDeclaration' || /^[A-Z]/.test(name)) ? [name] : [];
}

export function functionName(node: AnyNode): string | undefined {
  if (node.type === 'FunctionDeclaration') return node.id?.name;
  const last = node.type === 'VariableDeclaration' ? node.declarations.at(-1) : undefined;
  return last?.id.type === 'Identifier' && last.init?.type.endsWith('FunctionExpression') ? last.id.name : undefined;
}

/** Reads code that ends in the function to write, left open or empty: the `stub` column, or else the prompt. */
export function stubOf(task: Task): Stub {
  const prompt = task.messages.findLast(({ role }) => role === 'user')?.content ?? '';
  const text = (optionalColumn(task, 'stub', z.string()) ?? prompt).trimEnd();
  for (const source of [`${text}\n}\n`, `${text}\n`]) {
    const statements = programOf(source)?.body ?? [];
    const last = statements.findLast(functionName);
    const name = last && functionName(last);
    if (!name) continue;
    const classes = statements.filter((node) => node !== last).flatMap(className);
    return { name, source, helpers: source.replace(sourceOf(source, last), ''), classes };
  }
  throw new InputError(
    `Task "${task.id}" has no function to write. Its prompt, or a "stub" column, must be JavaScript that ends in one, ` +
      'such as: function add(a, b) {',
  );
}
