# Trains on what `temperkit tasks --out tasks` wrote: a teacher's verified attempts first, and then RL.
model:
  base: HuggingFaceTB/SmolLM2-135M-Instruct
  lora: { rank: 16 }

domains:
  lookup:
    environment: search
    train: tasks/search.jsonl
    holdOut: { test: 0.1 }
    cluster: sources # questions on one passage stay in one split
    options: { results: 1 }
    harness: { from: [minimal], limits: { turns: 3 } }

synthesize:
  model: teacher.ts # or { url: https://…/v1, name: …, keyEnv: … }
  samples: 1 # this teacher always replies alike

sft:
  maxSteps: 20
  batchSize: 2
  learningRate: 1e-3
  warmupSteps: 2

rollouts:
  groups: 4
  groupSize: 4
  temperature: 0.7
  maxTokens: 48

rl:
  steps: 3
  learningRate: 1e-4

eval: { samples: 1, greedy: false, base: false }
