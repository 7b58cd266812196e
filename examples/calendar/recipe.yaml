model:
  base: HuggingFaceTB/SmolLM2-135M-Instruct
  lora: { rank: 32 }

domains:
  calendar:
    environment: environment.ts
    train: data/train.jsonl
    validation: data/validation.jsonl
    test: data/test.jsonl
    harness: { from: [{ prompt: none }, { prompt: brief }], limits: { turns: 12 } }

synthesize: { solver: solver.ts, tasks: 2000 }

sft: { batchSize: 4, learningRate: 1.0e-3, warmupSteps: 8, schedule: linear }

rollouts: { maxTokens: 320 }

eval: { greedy: only, by: kind }
