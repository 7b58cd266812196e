model:
  base: HuggingFaceTB/SmolVLM-256M-Instruct
  lora: { rank: 32 }
  decodeGreedily: true

runtime: { matmul: int16 }

domains:
  squares:
    environment: visual
    options: { zoom: false, kinds: [squares] }
    generate: { validation: 120 }

sft: { data: data/sft.jsonl, epochs: 4, batchSize: 16, learningRate: 4.0e-4, validation: 0.04 }

rollouts: { maxTokens: 32 }

eval: { greedy: only }
