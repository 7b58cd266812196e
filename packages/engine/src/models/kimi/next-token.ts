/**
 * The multi-token prediction layer. K3's released checkpoint has none, so its tensors are named as DeepSeek-V3's are.
 * It is a layer of latent attention with the last layer's kind of MLP. It has one input, and so plain residuals.
 */
import { at } from '@temperkit/core';
import type { NextTokenSpec } from '../architecture.ts';
import { allOf, linear, norm } from '../kit/pieces.ts';
import type { KimiConfig } from './config.ts';
import { feedForward } from './feed-forward.ts';
import { latentAttention, latentHeads } from './latent-attention.ts';

export function nextTokenLayer(prefix: string, config: KimiConfig): NextTokenSpec {
  const { hidden, layers } = config;
  const normNamed = (name: string): ReturnType<typeof norm> => norm(prefix + name, hidden, config.norm);
  const pieces = {
    embeddingNorm: normNamed('enorm'),
    featureNorm: normNamed('hnorm'),
    fusion: linear(`${prefix}eh_proj`, hidden, 2 * hidden),
    attentionNorm: normNamed('input_layernorm'),
    attention: latentAttention(`${prefix}self_attn.`, config),
    mlpNorm: normNamed('post_attention_layernorm'),
    mlp: feedForward(prefix, config, at(layers, layers.length - 1).experts),
    finalNorm: normNamed('shared_head.norm'),
  };
  const sideBySide = [0, 1].map((source) => ({ source, from: 0, count: hidden }));
  return {
    parameters: allOf(...Object.values(pieces)).specs,
    heads: latentHeads(config.latent),
    lossWeight: config.nextTokenLossWeight,
    build(ops, parameters) {
      const [embeddingNorm, featureNorm] = [
        pieces.embeddingNorm.build(parameters),
        pieces.featureNorm.build(parameters),
      ];
      const [attentionNorm, attention] = [pieces.attentionNorm.build(parameters), pieces.attention.build(parameters)];
      const [mlpNorm, mlp] = [pieces.mlpNorm.build(parameters), pieces.mlp.build(parameters)];
      const fuse = pieces.fusion.build(parameters);
      return {
        forward(tape, features, embeddings, attend) {
          const halves = [embeddingNorm(tape, embeddings), featureNorm(tape, features)];
          const x = fuse(tape, tape.record(ops.joinColumns(halves, sideBySide), ...halves));
          const residual = attention(tape, attentionNorm(tape, x), attend, x);
          return mlp(tape, mlpNorm(tape, residual), residual);
        },
        finalNorm: pieces.finalNorm.build(parameters),
      };
    },
  };
}
