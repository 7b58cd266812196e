/** Rewrites a task's tests so that each way in which they can fail is seen. `$tests` is the checker's. */
import type { AnyNode } from 'acorn';
import { isAssertion, nodesOf, programOf, sourceOf } from '../syntax.ts';
import { functionName } from './stub.ts';

type Edit = [start: number, end: number, text: string];

function statementsOf(node: AnyNode): AnyNode[] {
  if (node.type === 'BlockStatement') return node.body.flatMap(statementsOf);
  if (node.type === 'ExpressionStatement') return [node.expression];
  return node.type.endsWith('FunctionExpression') && 'params' in node ? statementsOf(node.body) : [node];
}

/** Whether a handler does no more than print the error. */
function isPassive(source: string, handler: AnyNode): boolean {
  const isPrinter = (node: AnyNode) => /^console\.(?!assert)\w+$/.test(sourceOf(source, node));
  return statementsOf(handler).every((node) => isPrinter(node.type === 'CallExpression' ? node.callee : node));
}

/** As in `try { f(-1); assert.fail() } catch {}`, where the error is what the test hopes for. */
function endsInFailure(source: string, guarded: AnyNode): boolean {
  const last = statementsOf(guarded).at(-1);
  if (last?.type !== 'CallExpression') return last?.type === 'ThrowStatement';
  const isConstant = last.arguments.every(({ type }) => type === 'Literal');
  return isAssertion(source, last) && (isConstant || sourceOf(source, last.callee) === 'assert.fail');
}

/** Whether this code, or a function that it names, asserts or throws. */
function checks(source: string, root: AnyNode, all: readonly AnyNode[]): boolean {
  const reached = new Set(nodesOf(root));
  const definitions = all.filter(functionName);
  for (const node of reached) {
    if (node.type === 'ThrowStatement' || isAssertion(source, node)) return true;
    const definition = node.type === 'Identifier' && definitions.find((one) => functionName(one) === node.name);
    if (definition) for (const inner of nodesOf(definition)) reached.add(inner);
  }
  return false;
}

const methodOf = (source: string, node: AnyNode) =>
  node.type === 'CallExpression' && node.callee.type === 'MemberExpression'
    ? { name: sourceOf(source, node.callee.property), object: node.callee.object, args: node.arguments }
    : undefined;

function editsOf(source: string, node: AnyNode, all: readonly AnyNode[]): Edit[] {
  // A throw that rests on a guess would end the run that looks for the calls, and each call would need a round.
  if (node.type === 'ThrowStatement') {
    return [
      [node.start, node.start, '{ if (!$tests.guessed) '],
      [node.end, node.end, '}'],
    ];
  }
  // An error that is only printed would skip the checks after it, and pass.
  if (node.type === 'TryStatement' && node.handler) {
    const { block, handler } = node;
    const hides = isPassive(source, handler.body) && !endsInFailure(source, block) && checks(source, block, all);
    return hides ? [[handler.start, handler.end, 'catch (error) { $tests.crashed(error); }']] : [];
  }
  const method = methodOf(source, node);
  const handler = method?.name === 'catch' ? method.args[0] : method?.name === 'then' ? method.args[1] : undefined;
  if (!method || !handler || !isPassive(source, handler) || !checks(source, method.object, all)) return [];
  const previous = methodOf(source, method.object)?.args[0];
  return previous && endsInFailure(source, previous) ? [] : [[handler.start, handler.end, '$tests.crashed']];
}

export function instrumented(tests: string): string {
  const program = programOf(tests);
  const all = program ? nodesOf(program) : [];
  const edits = all.flatMap((node) => editsOf(tests, node, all)).sort(([a], [b]) => a - b);
  let [text, position] = ['', 0];
  for (const [start, end, replacement] of edits) {
    if (start < position) continue;
    text += tests.slice(position, start) + replacement;
    position = end;
  }
  return text + tests.slice(position);
}

/** Tests with no assertion fail by a throw or an exit code, so they pass by coming to their end. */
export const failsWithoutAsserting = (tests: string): boolean => /\b(?:throw|process\.exit(?:Code)?)\b/.test(tests);
