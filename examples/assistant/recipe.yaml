# The student starts as the sum of its teachers. `npm run example` sets both from --teachers.
model:
  base: HuggingFaceTB/SmolLM2-135M-Instruct
  merge: [{ model: ../../runs/reasoning }, { model: ../../runs/calendar }]
  lora: { rank: 32 }

runtime: { matmul: int16 }

domains:
  reasoning:
    train: data/reasoning-train.jsonl
    validation: data/reasoning-validation.jsonl
    test: data/reasoning-test.jsonl
    verifier: exact
  calendar:
    environment: ../calendar/environment.ts
    train: data/calendar-train.jsonl
    validation: data/calendar-validation.jsonl
    test: data/calendar-test.jsonl
    harness: { from: [{ prompt: none }, { prompt: brief }], limits: { turns: 16 } }

rollouts: { maxTokens: 320 }

mopd:
  teachers: { reasoning: ../../runs/reasoning, calendar: ../../runs/calendar }
  steps: 16
  groups: 16
  groupSize: 1
  validationTasks: 30
  learningRate: 1.0e-4
  schedule: linear
  sft: { steps: 330, batchSize: 5, trajectories: 330, learningRate: 1.0e-3, warmupSteps: 8, schedule: linear }

eval: { greedy: only }
