import { InputError, messageOf, type Task } from '@temperkit/core';
import { type AnyNode, type Program, parse } from 'acorn';
import { full } from 'acorn-walk';

const OPTIONS = { ecmaVersion: 'latest', allowReturnOutsideFunction: true, locations: true } as const;

/** `undefined` for what is not JavaScript. */
export function programOf(source: string): Program | undefined {
  for (const sourceType of ['script', 'module'] as const) {
    try {
      return parse(source, { ...OPTIONS, sourceType });
    } catch {
      // The other type may fit.
    }
  }
  return undefined;
}

/** Parses a task's own code, so that a typo in it is named before training. */
export function checkedProgram({ id }: Task, what: string, source: string): Program {
  try {
    return parse(source, OPTIONS);
  } catch (cause) {
    throw new InputError(`Task "${id}": ${what} is not CommonJS JavaScript: ${messageOf(cause)}.`, { cause });
  }
}

/** Every node, children first. */
export function nodesOf(root: AnyNode): AnyNode[] {
  const nodes: AnyNode[] = [];
  full(root, (node) => void nodes.push(node));
  return nodes;
}

export const sourceOf = (source: string, { start, end }: AnyNode): string => source.slice(start, end);

export function isAssertion(source: string, node: AnyNode): boolean {
  return node.type === 'CallExpression' && /^(console\.assert|assert(\.\w+)*)$/.test(sourceOf(source, node.callee));
}

/** The code of each assertion in a program. */
export function assertionsIn(source: string): string[] {
  const program = programOf(source);
  const nodes = program ? nodesOf(program) : [];
  return nodes.filter((node) => isAssertion(source, node)).map((node) => sourceOf(source, node));
}
