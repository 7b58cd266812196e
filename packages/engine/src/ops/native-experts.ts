import { type BufferHandle, type Choices, type RuleArguments, SCORING, type SlotArguments } from '@temperkit/native';
import { isLargeBf16 } from './compact-weight.ts';
import type { DeviceMemory } from './device-memory.ts';
import type { Assignment, ExpertOps, Routed, RoutingRule } from './expert-ops.ts';
import { inPlaceAdapterFloats, type NativeAdapter } from './native-linear.ts';
import type { NativeWeight } from './native-weight.ts';
import type { Activation, Traced } from './ops.ts';

function ruleArguments(rule: RoutingRule): RuleArguments {
  const { experts, chosen, groups, chosenGroups, scoring, normalize, scale } = rule;
  return [experts, chosen, groups, chosenGroups, SCORING[scoring], normalize ? 1 : 0, scale];
}

const countOf = ({ choices }: Assignment): number => (choices instanceof Int32Array ? choices.length : choices.size);

/** Each operation is one call to the addon, however many experts there are. */
export class NativeExperts implements ExpertOps {
  readonly #memory: DeviceMemory;
  readonly #backwardIn16Bits: boolean;

  constructor(memory: DeviceMemory, backwardIn16Bits: boolean) {
    this.#memory = memory;
    this.#backwardIn16Bits = backwardIn16Bits;
  }

  route(logits: Activation, rule: RoutingRule, bias?: NativeWeight): Routed {
    const memory = this.#memory;
    const [tokens, settings] = [logits.shape[0], ruleArguments(rule)];
    const kept = memory.device.isCpu() ? undefined : memory.empty([tokens, rule.chosen]);
    const assignment = { experts: rule.experts, choices: kept ?? new Int32Array(tokens * rule.chosen) };
    const choices = this.#choicesOf(assignment);
    return {
      assignment,
      saved: kept && [kept],
      output: memory.compute([tokens, rule.chosen], (weights) =>
        memory.device.route(...settings, tokens, choices, weights, this.#of(logits), bias?.inference ?? 0),
      ),
      backward: (dy) => [
        memory.compute(logits.shape, (dx) =>
          memory.device.routeGrad(...settings, choices, dx, this.#of(dy), this.#of(logits)),
        ),
      ],
    };
  }

  linear(x: Activation, stack: NativeWeight, assignment: Assignment, addend?: Activation): Traced {
    const memory = this.#memory;
    const { device } = memory;
    const [{ experts }, slots] = [assignment, this.#slotsOf(x, assignment)];
    return {
      output: memory.compute([countOf(assignment), stack.rows / experts], (y) =>
        device.expertLinear(...stack.matrix, ...slots, y, this.#of(x), this.#of(addend)),
      ),
      backward: (dy) => {
        const [dOut, in16Bits] = [this.#of(dy), this.#in16Bits(stack, experts)];
        if (stack.trainable) {
          device.expertLinearWeightGrad(
            stack.rows,
            stack.columns,
            ...slots,
            stack.gradient,
            dOut,
            this.#of(x),
            in16Bits,
          );
        }
        const dx = memory.compute(x.shape, (out) =>
          device.expertLinearInputGrad(...stack.matrix, ...slots, out, dOut, in16Bits),
        );
        return addend ? [dx, dy] : [dx];
      },
    };
  }

  adapted(stack: NativeWeight, { down, up, scale }: NativeAdapter) {
    const memory = this.#memory;
    const { device } = memory;
    const experts = down.rows / up.columns;
    const width = inPlaceAdapterFloats(stack.rows, stack.columns, up.columns, experts);
    if (!width || !device.isCpu()) return undefined;
    return (x: Activation, assignment: Assignment): Traced => {
      const layout = [...stack.matrix, ...this.#slotsOf(x, assignment), ...down.matrix, ...up.matrix, scale] as const;
      const narrow: Activation = memory.empty([countOf(assignment), width]);
      const read = [this.#of(narrow), this.#of(x)] as const;
      return {
        output: memory.compute([narrow.shape[0], stack.rows / experts], (y) =>
          device.adaptedExpertLinear(...layout, y, ...read),
        ),
        saved: [narrow],
        backward: (dy) => {
          const rest = [down.gradient, up.gradient, this.#of(dy), ...read, this.#in16Bits(stack, experts)] as const;
          return [memory.compute(x.shape, (dx) => device.adaptedExpertLinearGrad(...layout, dx, ...rest))];
        },
      };
    };
  }

  combine(slots: Activation, weights: Activation, addend?: Activation): Traced {
    const memory = this.#memory;
    const [[tokens, chosen], width] = [weights.shape, slots.shape[1]];
    return {
      output: memory.compute([tokens, width], (y) =>
        memory.device.combineExperts(tokens, chosen, width, y, this.#of(slots), this.#of(weights), this.#of(addend)),
      ),
      backward: (dy) => {
        const gradients: [Activation, Activation] = [memory.empty(slots.shape), memory.empty(weights.shape)];
        const [dx, dWeights] = [this.#of(gradients[0]), this.#of(gradients[1])];
        const inputs = [this.#of(dy), this.#of(slots), this.#of(weights)] as const;
        memory.device.combineExpertsGrad(tokens, chosen, width, dx, dWeights, ...inputs);
        return addend ? [...gradients, dy] : gradients;
      },
    };
  }

  #choicesOf({ choices }: Assignment): Choices {
    return choices instanceof Int32Array ? choices : this.#of(choices);
  }

  #slotsOf(x: Activation, assignment: Assignment): SlotArguments {
    return [assignment.experts, countOf(assignment) / x.shape[0] || 1, this.#choicesOf(assignment)];
  }

  #in16Bits({ precision, rows, columns }: NativeWeight, experts: number): 0 | 1 {
    return this.#backwardIn16Bits && isLargeBf16({ precision, rows: rows / experts, columns }) ? 1 : 0;
  }

  #of(x: Activation | undefined): BufferHandle {
    return x ? this.#memory.bufferOf(x) : 0;
  }
}
