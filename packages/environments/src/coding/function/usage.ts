/** What a task's tests do with its function, as far as their text shows. Where in doubt, they are taken to be sound. */
import { InputError, type Task } from '@temperkit/core';
import type { AnyNode, Program } from 'acorn';
import { nodesOf, programOf, sourceOf } from '../syntax.ts';
import { failsWithoutAsserting } from './instrument.ts';
import { functionName, type Stub } from './stub.ts';

export type Misuse = 'never call' | 'never check' | 'pass a function to' | 'call a function that they get from';

/** The name that a statement defines, if it does nothing else. */
const definedBy = (node: AnyNode): string | undefined =>
  node.type === 'VariableDeclaration' && node.declarations.length > 1 ? undefined : functionName(node);

/** The top-level statements that can run: those that are no definition, and the definitions that these name. */
function liveStatements(source: string, { body }: Program): { statements: Set<AnyNode>; words: Set<string> } {
  const statements = new Set<AnyNode>(body.filter((node) => definedBy(node) === undefined));
  const words = new Set<string>();
  for (const statement of statements) {
    for (const [word] of sourceOf(source, statement).matchAll(/[\p{ID_Continue}$]+/gu)) words.add(word);
    for (const node of body) if (words.has(definedBy(node) ?? '')) statements.add(node);
  }
  return { statements, words };
}

/** The names of top-level functions that nothing else in the program is called. */
function functionNames(source: string, program: Program): Set<string> {
  const bindings = nodesOf(program).flatMap((node) => {
    if (node.type === 'VariableDeclarator') return [node.id];
    return 'params' in node ? [...node.params, ...(node.id ? [node.id] : [])] : [];
  });
  const names = bindings.flatMap((node) => sourceOf(source, node).split(/[^\p{ID_Continue}$]+/u));
  const isUnique = (name: string) => names.indexOf(name) === names.lastIndexOf(name);
  return new Set(program.body.flatMap((node) => definedBy(node) ?? []).filter(isUnique));
}

function holdsFunction(node: AnyNode | null, names: ReadonlySet<string>): boolean {
  if (node?.type === 'ArrayExpression') return node.elements.some((item) => holdsFunction(item, names));
  if (node?.type === 'ObjectExpression') {
    return node.properties.some(
      (one) => one.type === 'Property' && one.kind === 'init' && holdsFunction(one.value, names),
    );
  }
  return node?.type === 'Identifier' ? names.has(node.name) : Boolean(node?.type.endsWith('FunctionExpression'));
}

export function misuseIn({ name, helpers }: Stub, tests: string): Misuse | undefined {
  const source = `${helpers}\n;${tests}`;
  const program = programOf(source);
  if (!program) return undefined;
  const { statements, words } = liveStatements(source, program);
  if (!words.has(name)) return 'never call';
  const names = functionNames(source, program);
  const passesFunction = (node: AnyNode) =>
    node.type === 'CallExpression' &&
    sourceOf(source, node.callee) === name &&
    node.arguments.some((argument) => holdsFunction(argument, names));
  if ([...statements].flatMap(nodesOf).some(passesFunction)) return 'pass a function to';
  return /\bassert\b/.test(source) || failsWithoutAsserting(source) ? undefined : 'never check';
}

export class MisuseError extends InputError {
  constructor({ id }: Task, { name }: Stub, misuse: Misuse, failure = '') {
    const advice =
      { 'never call': failure, 'never check': 'Use assert, or throw.' }[misuse as string] ??
      'Use repositoryEnvironment for that.';
    super(`Task "${id}": its tests ${misuse} ${name}. ${advice}`.trimEnd());
  }
}
