model:
  base: HuggingFaceTB/SmolLM2-135M-Instruct
  lora: { rank: 32 }

domains:
  reasoning:
    train: data/train.jsonl
    validation: data/validation.jsonl
    test: data/test.jsonl
    verifier: exact

sft:
  data: data/sft.jsonl
  batchSize: 6
  keepPromptsTogether: true
  learningRate: 1.0e-3
  warmupSteps: 8
  schedule: linear

rollouts: { groups: 6, temperature: 0.9, maxTokens: 300 }

rl:
  learningRate: 1.5e-4
  revisitShare: 0.25
  schedule: linear
  validateEvery: 16
  validationSamples: 0
  validationTasks: 90
  budgetSamples: 2
  maxScoreDrop: 0.3
  # A budget is the length of the cold start's usual reply, which is terse. RL unlearns that style, so low starts afresh.
  efforts:
    max: { multiplier: null, steps: 32 }
    high: { multiplier: 2.4, startMultiplier: 2.4, steps: 4 }
    low: { multiplier: 1.25, from: cold-start, steps: 14 }

mopd:
  steps: 12
  groups: 18
  groupSize: 1
  learningRate: 1.0e-4
  schedule: linear
  sft: { steps: 70, batchSize: 6, trajectories: 140, learningRate: 5.0e-4, schedule: linear }

eval: { greedy: only, by: task, experts: false }
