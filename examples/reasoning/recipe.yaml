model:
  base: HuggingFaceTB/SmolLM2-135M-Instruct
  lora: { rank: 32 }

runtime: { matmul: int16 }

domains:
  reasoning:
    train: data/train.jsonl
    validation: data/validation.jsonl
    test: data/test.jsonl
    verifier: exact

sft: { data: data/sft.jsonl, batchSize: 6, keepPromptsTogether: true }

rollouts: { groups: 6, temperature: 0.9, maxTokens: 300 }

rl:
  schedule: linear
  revisitShare: 0.25
  validateEvery: 24
  validationSamples: 1
  validationTasks: 60
  # A budget is the length of the cold start's greedy reply, which is terse. Max unlearns that style, so the others start afresh.
  budgetSamples: 0
  efforts:
    max: { multiplier: null, steps: 24 }
    high: { multiplier: 2.5, from: cold-start, steps: 8 }
    low: { multiplier: 1.25, from: cold-start, steps: 12 }

mopd: { steps: 8, groups: 15, groupSize: 1, schedule: linear, sft: { trajectories: 160 } }

eval: { greedy: only, by: task, experts: false }
