import { EFFORT_SENTENCES, writeTinyTokenizer } from '@temperkit/chat';

const HEAD_WIDTH = 16;

/** What recurs in every conversation is one token, which keeps rows short. */
const WORDS = ['system\n', 'user\n', 'assistant\n', '<think>', '</think>', ...Object.values(EFFORT_SENTENCES)];

interface Shape {
  /** A multiple of 32. */
  width: number;
  layers: number;
}

export function llamaConfig({ vocabularySize, width, layers }: Shape & { vocabularySize: number }) {
  return {
    architectures: ['LlamaForCausalLM'],
    model_type: 'llama',
    vocab_size: vocabularySize,
    hidden_size: width,
    intermediate_size: 3 * width,
    num_hidden_layers: layers,
    num_attention_heads: width / HEAD_WIDTH,
    num_key_value_heads: width / HEAD_WIDTH,
    max_position_embeddings: 1024,
    hidden_act: 'silu',
    rms_norm_eps: 1e-5,
    rope_theta: 100,
    // At the usual 0.02, attention in a model this narrow stays uniform for a thousand steps.
    initializer_range: 0.1,
    // Tied, the embeddings of all tokens that SFT never sees drift together, and the efforts' become indistinguishable.
    tie_word_embeddings: false,
  };
}

/** An untrained Llama with a byte tokenizer and a chat template, as a Hugging Face folder. */
export async function writeTinyModel(directory: string, shape: Shape): Promise<void> {
  const { writeRandomModel } = await import('@temperkit/engine');
  const { vocabularySize, stopToken } = await writeTinyTokenizer(directory, { words: WORDS });
  const config = { ...llamaConfig({ ...shape, vocabularySize }), eos_token_id: stopToken };
  await writeRandomModel(directory, config, { seed: 0, dtype: 'f32' });
}
