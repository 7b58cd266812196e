/**
 * Kimi K3 in float64, straight from its published formulas, config keys and tensor names.
 * It shares nothing with the engine but the file reader, and is the oracle for what transformers does not have.
 */
import { join } from 'node:path';
import * as core from '@temperkit/core';
import { readJson } from '../parse.ts';
import { listTensors, readValues } from '../weights/safetensors.ts';
import type { TINY_K3 } from './k3.ts';

// Under vitest, each use of an imported name is a call.
const { at } = core;

export type Vector = number[];

export const dot = (a: Vector, b: Vector): number => a.reduce((sum, value, i) => sum + value * at(b, i), 0);
export const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));
const plus = (a: Vector, b: Vector): Vector => a.map((value, i) => value + at(b, i));
const times = (a: Vector, factor: number): Vector => a.map((value) => value * factor);
const range = (length: number): Vector => [...Array(length).keys()];
const piece = (x: Vector, index: number, size: number): Vector => x.slice(index * size, (index + 1) * size);
const weighted = (values: Vector[], weights: Vector): Vector =>
  values.map((x, i) => times(x, at(weights, i))).reduce(plus);
const gated = (x: Vector, gate: Vector): Vector => x.map((value, i) => value * sigmoid(at(gate, i)));

function softmax(scores: Vector): Vector {
  const top = Math.max(...scores);
  const powers = scores.map((score) => Math.exp(score - top));
  return times(powers, 1 / powers.reduce((sum, power) => sum + power));
}

export class K3InFloat64 {
  /** Changing a value here changes the model. */
  readonly tensors: Map<string, Vector>;
  readonly #config: typeof TINY_K3;

  constructor(directory: string) {
    const stored = listTensors(join(directory, 'model.safetensors'));
    this.tensors = new Map(stored.map((tensor) => [tensor.name, Array.from(readValues(tensor))]));
    this.#config = Object(readJson(join(directory, 'config.json'))).text_config;
  }

  /** `own` is of every token after the first, and `ahead`, by a multi-token prediction layer, after the second. */
  logprobs(tokens: number[]): { own: Vector; ahead: Vector } {
    const features = this.#features(tokens.slice(0, -1));
    return {
      own: features.map((x, t) => this.#logprob('model.norm', x, at(tokens, t + 1))),
      ahead: this.#config.num_nextn_predict_layers ? this.#ahead(features.slice(0, -1), tokens) : [],
    };
  }

  #ahead(features: Vector[], tokens: number[]): Vector {
    const { num_hidden_layers: layers } = this.#config;
    const p = `model.layers.${layers}.`;
    const fused = features.map((x, t) =>
      this.#linear(`${p}eh_proj`, [
        ...this.#norm(`${p}enorm`, this.#embed(at(tokens, t + 1))),
        ...this.#norm(`${p}hnorm`, x),
      ]),
    );
    const attended = this.#mla(
      `${p}self_attn.`,
      fused.map((x) => this.#norm(`${p}input_layernorm`, x)),
    );
    return fused.map((x, t) => {
      const sum = plus(x, at(attended, t));
      const out = plus(sum, this.#ffn(p, layers - 1, this.#norm(`${p}post_attention_layernorm`, sum)));
      return this.#logprob(`${p}shared_head.norm`, out, at(tokens, t + 2));
    });
  }

  #features(tokens: number[]): Vector[] {
    const config = this.#config;
    const finished: Vector[][] = tokens.map(() => []);
    let running = tokens.map((token) => this.#embed(token));
    const mixed = (name: string): Vector[] =>
      running.map((sum, t) => {
        const values = [...at(finished, t), sum];
        const query = this.#tensor(`${name}_proj.weight`);
        return weighted(values, softmax(values.map((value) => dot(query, this.#norm(`${name}_norm`, value)))));
      });
    for (const layer of range(config.num_hidden_layers)) {
      const p = `model.layers.${layer}.`;
      const inputs = mixed(`${p}self_attention_res`).map((x) => this.#norm(`${p}input_layernorm`, x));
      if (layer % config.attn_res_block_size === 0) {
        for (const [t, sum] of running.entries()) at(finished, t).push(sum);
        running = running.map((sum) => times(sum, 0));
      }
      const isKda = config.linear_attn_config.kda_layers.includes(layer + 1);
      const attended = isKda ? this.#kda(`${p}self_attn.`, inputs) : this.#mla(`${p}self_attn.`, inputs);
      running = running.map((sum, t) => plus(sum, at(attended, t)));
      const fed = mixed(`${p}mlp_res`).map((x) => this.#ffn(p, layer, this.#norm(`${p}post_attention_layernorm`, x)));
      running = running.map((sum, t) => plus(sum, at(fed, t)));
    }
    return mixed('model.output_attn_res');
  }

  #kda(p: string, xs: Vector[]): Vector[] {
    const {
      num_heads,
      head_dim: size,
      short_conv_kernel_size: taps,
      gate_lower_bound,
    } = this.#config.linear_attn_config;
    const convolved = (name: string): Vector[] => {
      const [rows, kernel] = [
        xs.map((x) => this.#linear(`${p}${name}_proj`, x)),
        this.#tensor(`${p}${name}_conv1d.weight`),
      ];
      return rows.map((row, t) =>
        row.map((_, c) => {
          const sum = dot(
            piece(kernel, c, taps),
            range(taps).map((tap) => rows[t - taps + 1 + tap]?.[c] ?? 0),
          );
          return sum * sigmoid(sum);
        }),
      );
    };
    const unit = (x: Vector): Vector => times(x, 1 / Math.sqrt(dot(x, x) + 1e-6));
    const [queries, keys, values] = [convolved('q'), convolved('k'), convolved('v')];
    // For each head, a row for each key channel.
    const states = range(num_heads).map(() => range(size).map(() => times(range(size), 0)));
    return xs.map((x, t) => {
      const z = plus(this.#linear(`${p}f_b_proj`, this.#linear(`${p}f_a_proj`, x)), this.#tensor(`${p}dt_bias`));
      const betas = this.#linear(`${p}b_proj`, x).map(sigmoid);
      const outputs = range(num_heads).flatMap((h) => {
        const [q, k] = [times(unit(piece(at(queries, t), h, size)), size ** -0.5), unit(piece(at(keys, t), h, size))];
        const rate = Math.exp(at(this.#tensor(`${p}A_log`), h));
        const decays = piece(z, h, size).map((value) => Math.exp(gate_lower_bound * sigmoid(rate * value)));
        const decayed = at(states, h).map((row, i) => times(row, at(decays, i)));
        const error = plus(piece(at(values, t), h, size), times(weighted(decayed, k), -1));
        states[h] = decayed.map((row, i) => plus(row, times(error, at(betas, h) * at(k, i))));
        return this.#norm(`${p}o_norm`, weighted(at(states, h), q));
      });
      return this.#linear(`${p}o_proj`, gated(outputs, this.#linear(`${p}g_proj`, x)));
    });
  }

  #mla(p: string, xs: Vector[]): Vector[] {
    const {
      num_attention_heads,
      kv_lora_rank: rank,
      qk_nope_head_dim: nope,
      qk_rope_head_dim,
      v_head_dim,
    } = this.#config;
    const size = nope + qk_rope_head_dim;
    const memory = xs.map((x) => {
      const compressed = this.#linear(`${p}kv_a_proj_with_mqa`, x);
      const expanded = this.#linear(`${p}kv_b_proj`, this.#norm(`${p}kv_a_layernorm`, compressed.slice(0, rank), 1e-6));
      return range(num_attention_heads).map((h) => {
        const own = piece(expanded, h, nope + v_head_dim);
        return { key: [...own.slice(0, nope), ...compressed.slice(rank)], value: own.slice(nope) };
      });
    });
    return xs.map((x, t) => {
      const q = this.#linear(`${p}q_b_proj`, this.#norm(`${p}q_a_layernorm`, this.#linear(`${p}q_a_proj`, x), 1e-6));
      const outputs = range(num_attention_heads).flatMap((h) => {
        const seen = memory.slice(0, t + 1).map((heads) => at(heads, h));
        const weights = softmax(seen.map(({ key }) => dot(piece(q, h, size), key) / Math.sqrt(size)));
        return weighted(
          seen.map(({ value }) => value),
          weights,
        );
      });
      return this.#linear(`${p}o_proj`, gated(outputs, this.#linear(`${p}g_proj`, x)));
    });
  }

  #ffn(layerPrefix: string, layer: number, x: Vector): Vector {
    const config = this.#config;
    if (layer < config.first_k_dense_replace) return this.#glu(`${layerPrefix}mlp.`, x);
    const p = `${layerPrefix}block_sparse_moe.`;
    const scores = this.#linear(`${p}gate`, x).map(sigmoid);
    const biased = plus(scores, this.#tensor(`${p}gate.e_score_correction_bias`));
    const chosen = range(config.num_experts)
      .sort((a, b) => at(biased, b) - at(biased, a))
      .slice(0, config.num_experts_per_token);
    const total = chosen.reduce((sum, expert) => sum + at(scores, expert), 0);
    const latent = this.#linear(`${p}routed_expert_down_proj`, x);
    const routed = weighted(
      chosen.map((expert) => this.#glu(`${p}experts.${expert}.`, latent, 'w1', 'w3', 'w2')),
      chosen.map((expert) => (config.routed_scaling_factor * at(scores, expert)) / total),
    );
    const widened = this.#linear(`${p}routed_expert_up_proj`, this.#norm(`${p}routed_expert_norm`, routed));
    return plus(this.#glu(`${p}shared_experts.`, x), widened);
  }

  #glu(p: string, x: Vector, gate = 'gate_proj', up = 'up_proj', down = 'down_proj'): Vector {
    const { activation_situ_beta: a, activation_situ_linear_beta: b } = this.#config;
    const ups = this.#linear(p + up, x);
    const inner = this.#linear(p + gate, x).map(
      (g, i) => a * Math.tanh(g / a) * sigmoid(g) * b * Math.tanh(at(ups, i) / b),
    );
    return this.#linear(p + down, inner);
  }

  #logprob(norm: string, x: Vector, token: number): number {
    return Math.log(at(softmax(this.#linear('lm_head', this.#norm(norm, x))), token));
  }

  #embed(token: number): Vector {
    return piece(this.#tensor('model.embed_tokens.weight'), token, this.#config.hidden_size);
  }

  #norm(name: string, x: Vector, epsilon = this.#config.rms_norm_eps): Vector {
    const [gain, scale] = [this.#tensor(`${name}.weight`), (dot(x, x) / x.length + epsilon) ** -0.5];
    return x.map((value, i) => value * scale * at(gain, i));
  }

  #linear(name: string, x: Vector): Vector {
    const weights = this.#tensor(`${name}.weight`);
    return Array.from({ length: weights.length / x.length }, (_, row) => {
      let sum = 0;
      for (let i = 0; i < x.length; i++) sum += (x[i] ?? 0) * (weights[row * x.length + i] ?? 0);
      return sum;
    });
  }

  #tensor(name: string): Vector {
    const values = this.tensors.get(`language_model.${name}`);
    if (!values) throw new RangeError(`the model has no tensor ${name}`);
    return values;
  }
}
