import type { AnyNode } from 'acorn';
import type { TextFiles } from '../files.ts';
import { nodesOf, programOf, sourceOf } from '../syntax.ts';

/** The slips that people make: a bound off by one, the wrong sign, the opposite function. */
const SLIPS = new Map(
  [
    ['<', '<='],
    ['>', '>='],
    ['+', '-'],
    ['*', '/'],
    ['===', '!=='],
    ['&&', '||'],
    ['min', 'max'],
    ['floor', 'ceil'],
    ['round', 'trunc'],
    ['every', 'some'],
    ['push', 'unshift'],
  ].flatMap(([a = '', b = '']): [string, string][] => [
    [a, b],
    [b, a],
  ]),
);

function editOf(source: string, node: AnyNode): [start: number, end: number, text: string | undefined] | undefined {
  switch (node.type) {
    case 'BinaryExpression':
    case 'LogicalExpression': {
      const start = source.indexOf(node.operator, node.left.end);
      return [start, start + node.operator.length, SLIPS.get(node.operator)];
    }
    case 'MemberExpression':
      return [node.property.start, node.property.end, SLIPS.get(sourceOf(source, node.property))];
    case 'Literal':
      return typeof node.value === 'number' ? [node.start, node.end, String(node.value + 1)] : undefined;
    case 'ExpressionStatement': {
      const lineStart = source.lastIndexOf('\n', node.start);
      const isOwnLine = /^\n +$/.test(source.slice(lineStart, node.start));
      return isOwnLine ? [lineStart, node.end, ''] : undefined;
    }
    default:
      return undefined;
  }
}

/** Every copy of one file with one slip in it. Some change nothing that a test could see. */
export function mutationsOf(files: TextFiles): { path: string; source: string }[] {
  return Object.entries(files).flatMap(([path, source]) => {
    const program = path.endsWith('.js') ? programOf(source) : undefined;
    return (program ? nodesOf(program) : []).flatMap((node) => {
      const [start, end, text] = editOf(source, node) ?? [];
      return text === undefined ? [] : [{ path, source: source.slice(0, start) + text + source.slice(end) }];
    });
  });
}
