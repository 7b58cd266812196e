model:
  base: HuggingFaceTB/SmolLM2-135M-Instruct
  lora: { rank: 32 }

runtime: { matmul: int16 }

domains:
  calendar:
    environment: environment.ts
    train: data/train.jsonl
    validation: data/validation.jsonl
    test: data/test.jsonl
    harness: { from: [{ prompt: none }, { prompt: brief }], limits: { turns: 16 } }

synthesize: { solver: solver.ts, keepTurns: turns }

sft: { batchSize: 12 }

rollouts: { groups: 6, groupSize: 4, maxTokens: 320 }

rl: { steps: 6, learningRate: 5.0e-5, schedule: linear, validationSamples: 0, validationTasks: 100 }

eval: { greedy: only, by: kind }
