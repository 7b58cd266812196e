/**
 * @huggingface/jinja, made to agree with Python's Jinja where published templates tell them apart: how a value is
 * printed, filters of what is undefined, `select` and `reject`, `strip` with characters, `==` on containers, and that a
 * mapping is iterable.
 */
import { Environment, Interpreter, Template } from '@huggingface/jinja';
import { at } from '@temperkit/core';
import { dumps, str, type Value } from './values.ts';

type Runtime = ReturnType<Interpreter['evaluate']>;
type Statement = NonNullable<Parameters<Interpreter['evaluate']>[0]>;

/** The fields of the library's syntax tree that are read here. It exports no types for them. */
interface Node extends Statement {
  value: string & Node;
  operand: Node;
  filter: Node;
  test: Node;
  negate: boolean;
  callee: Node;
  args: Node[];
  key: Node;
  object: Node;
  property: Node;
  operator: Node;
  left: Node;
  right: Node;
}

/** The library exports none of its classes of value, and makes one only for a variable. */
const scratch = new Environment();
function wrap(value: unknown): Runtime {
  const wrapped = scratch.set('value', value);
  scratch.variables.delete('value');
  return wrapped;
}
const holding = (like: unknown, value: unknown): Runtime => Object.assign(wrap(like), { value });

function fromValue(value: Value): Runtime {
  if (typeof value === 'bigint') return holding(0, Number.isSafeInteger(Number(value)) ? Number(value) : value);
  if (typeof value === 'number') return holding(0.5, value);
  if (Array.isArray(value)) return holding([], value.map(fromValue));
  if (value instanceof Map) return holding({}, new Map([...value].map(([key, item]) => [key, fromValue(item)])));
  return wrap(value);
}

/** Plain JavaScript, in which a `Map` is a Python dict. */
function fromVariable(value: unknown): Runtime {
  if (value instanceof Map) return fromValue(value);
  if (Array.isArray(value)) return holding([], value.map(fromVariable));
  if (typeof value !== 'object' || value === null) return wrap(value);
  return holding({}, new Map(Object.entries(value).map(([key, item]) => [key, fromVariable(item)])));
}

function toValue({ type, value }: Runtime): Value {
  if (Array.isArray(value)) return value.map(toValue);
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, toValue(item)]));
  if (type === 'IntegerValue' && Number.isFinite(Number(value))) return BigInt(value as number);
  return typeof value === 'function' ? null : (value ?? null);
}

const isContainer = ({ value }: Runtime): boolean => Array.isArray(value) || value instanceof Map;

function strip(method: string, text: string, characters: string): string {
  let [start, end] = [0, text.length];
  while (method !== 'rstrip' && start < end && characters.includes(text.charAt(start))) start++;
  while (method !== 'lstrip' && start < end && characters.includes(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

const textOf = (operand: Runtime): string => (operand.type === 'UndefinedValue' ? '' : str(toValue(operand)));

type Filter = (operand: Runtime, args: Runtime[], scope: Environment) => Runtime;

const selecting =
  (keeps: boolean): Filter =>
  ({ value: items }, [name, ...rest], { tests }) => {
    const isIn = (item: Runtime): boolean => [rest[0]?.value].flat().some((each) => Object(each).value === item.value);
    const test =
      name?.value === 'in' ? isIn : name ? tests.get(String(name.value)) : (item: Runtime) => item.__bool__().value;
    if (!test || !Array.isArray(items)) throw new Error(`select and reject need a list and a known test`);
    return holding(
      [],
      items.filter((item) => test(item, ...rest) === keeps),
    );
  };

const FILTERS: Record<string, Filter> = {
  string: (operand) => wrap(textOf(operand)),
  tojson: (operand, [indent]) => wrap(dumps(toValue(operand), Number(indent?.value ?? 0))),
  trim: (operand, [characters]) =>
    wrap(characters ? strip('strip', textOf(operand), textOf(characters)) : textOf(operand).trim()),
  items({ type, value }) {
    if (value instanceof Map)
      return holding(
        [],
        [...value].map(([key, item]) => holding([], [wrap(key), item])),
      );
    if (type === 'UndefinedValue') return wrap([]);
    throw new Error('only a mapping has items');
  },
  select: selecting(true),
  reject: selecting(false),
};

class PythonInterpreter extends Interpreter {
  override evaluate(statement: Statement | undefined, scope: Environment): Runtime {
    return (statement && this.asPython(statement as Node, scope)) ?? super.evaluate(statement, scope);
  }

  private asPython(node: Node, scope: Environment): Runtime | undefined {
    const run = (part: Node): Runtime => this.evaluate(part, scope);
    switch (node.type) {
      case 'FilterExpression': {
        const { callee = node.filter, args = [] } = node.filter;
        const filter = Object.hasOwn(FILTERS, callee.value) ? FILTERS[callee.value] : undefined;
        const isKnown = args.every(({ key }) => (callee.value === 'tojson' ? key?.value === 'indent' : !key));
        if (!filter || !isKnown) return undefined;
        return filter(
          run(node.operand),
          args.map((arg) => run(arg.key ? arg.value : arg)),
          scope,
        );
      }
      case 'TestExpression': {
        if (node.test.value !== 'iterable') return undefined;
        const operand = run(node.operand);
        return wrap((isContainer(operand) || operand.type === 'StringValue') !== node.negate);
      }
      case 'CallExpression': {
        const method = node.args.length === 1 ? node.callee.property?.value : undefined;
        if (method !== 'strip' && method !== 'lstrip' && method !== 'rstrip') return undefined;
        const [text, characters] = [run(node.callee.object).value, run(at(node.args, 0)).value];
        return typeof text === 'string' && typeof characters === 'string'
          ? wrap(strip(method, text, characters))
          : undefined;
      }
      case 'BinaryExpression': {
        const operator: string = node.operator.value;
        if (operator !== '==' && operator !== '!=') return undefined;
        const [left, right] = [run(node.left), run(node.right)];
        const plain = (side: Runtime): unknown =>
          typeof side.value === 'boolean' ? Number(side.value) : (side.value ?? null);
        const isEqual =
          isContainer(left) && isContainer(right)
            ? dumps(toValue(left)) === dumps(toValue(right))
            : plain(left) === plain(right);
        return wrap(isEqual === (operator === '=='));
      }
      default:
        return undefined;
    }
  }
}

function range(...bounds: number[]): number[] {
  const [start = 0, stop = 0, step = 1] = bounds.length === 1 ? [0, ...bounds] : bounds;
  return Array.from({ length: Math.ceil((stop - start) / step) }, (_, index) => start + index * step);
}

const GLOBALS = {
  ...{ true: true, True: true, false: false, False: false, none: null, None: null, range },
  raise_exception(message: string): never {
    throw new Error(message);
  },
};

/** Throws if the source is not valid Jinja. */
export function compileJinja(source: string): (variables: object) => string {
  const { parsed } = new Template(source);
  return (variables) => {
    const scope = new Environment();
    for (const [name, value] of Object.entries({ ...GLOBALS, ...variables }))
      scope.setVariable(name, fromVariable(value));
    return String(new PythonInterpreter(scope).run(parsed).value);
  };
}
