/** An ONNX graph while it is put together. Values go by name. */

export type ElementType = 'float32' | 'uint8' | 'int64';

/** A list is of integers. */
export type Attributes = Record<string, number | readonly number[]>;

export interface Node {
  operator: string;
  inputs: readonly string[];
  outputs: readonly string[];
  attributes: Attributes;
}

/** An input or an output. A size that varies has a name. */
export interface Port {
  name: string;
  type: ElementType;
  shape: readonly (number | string)[];
}

export interface Tensor {
  name: string;
  type: ElementType;
  shape: readonly number[];
  /** Its values in order. They are read only as they are written. */
  pieces(): Iterable<NodeJS.TypedArray>;
}

/** Asking twice for the same value gives the same name, so the layers share their mask and their angles. */
export class Graph {
  readonly inputs: Port[] = [];
  readonly outputs: Port[] = [];
  readonly nodes = new Map<string, Node>();
  /** These lie in the graph's file, where shape inference can read them, and the weights in files beside it. */
  readonly constants = new Map<string, Tensor>();
  readonly weights = new Map<string, Tensor>();

  input(port: Port): string {
    this.inputs.push(port);
    return port.name;
  }

  output(port: Port, operator: string, inputs: readonly string[], attributes: Attributes = {}): string {
    this.outputs.push(port);
    this.nodes.set(port.name, { operator, inputs, outputs: [port.name], attributes });
    return port.name;
  }

  op(operator: string, inputs: readonly string[], attributes: Attributes = {}): string {
    return this.#node(operator, inputs, attributes, 1).join();
  }

  split<const Sizes extends readonly number[]>(x: string, axis: number, sizes: Sizes): { [K in keyof Sizes]: string } {
    return this.#node('Split', [x, this.integers(sizes)], { axis }, sizes.length) as { [K in keyof Sizes]: string };
  }

  /** A size of 0 stays as it is, and one of -1 takes what is left. */
  reshape(x: string, ...shape: number[]): string {
    return this.op('Reshape', [x, this.integers(shape)]);
  }

  unsqueeze(x: string, ...axes: number[]): string {
    return this.op('Unsqueeze', [x, this.integers(axes)]);
  }

  /** A scalar, or a vector. */
  integers(values: number | readonly number[]): string {
    return this.#constant('int64', values, BigInt64Array.from([values].flat(), BigInt));
  }

  floats(values: number | readonly number[]): string {
    return this.#constant('float32', values, Float32Array.from([values].flat()));
  }

  weight(tensor: Tensor): string {
    this.weights.set(tensor.name, tensor);
    return tensor.name;
  }

  #constant(type: ElementType, values: number | readonly number[], data: NodeJS.TypedArray): string {
    const key = JSON.stringify([type, values]);
    const { name = `constant_${this.constants.size}` } = this.constants.get(key) ?? {};
    this.constants.set(key, {
      name,
      type,
      shape: typeof values === 'number' ? [] : [data.length],
      pieces: () => [data],
    });
    return name;
  }

  #node(operator: string, inputs: readonly string[], attributes: Attributes, count: number): readonly string[] {
    const key = JSON.stringify([operator, inputs, attributes]);
    const named = (_: unknown, index: number): string => `${operator}_${this.nodes.size}_${index}`;
    const node = this.nodes.get(key) ?? { operator, inputs, attributes, outputs: Array.from({ length: count }, named) };
    this.nodes.set(key, node);
    return node.outputs;
  }
}
