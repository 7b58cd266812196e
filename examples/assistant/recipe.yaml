# The student starts as the agent, which is the dearer to teach, plus part of the reasoner. `npm run example` sets both from --teachers.
model:
  base: HuggingFaceTB/SmolLM2-135M-Instruct
  merge: [{ model: ../../runs/reasoning, weight: 0.6 }, { model: ../../runs/calendar }]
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
  steps: 8
  groups: 12
  groupSize: 1
  validationTasks: 24
  learningRate: 1.0e-4
  schedule: linear
  sft: { steps: 160, batchSize: 6, trajectories: { reasoning: 160, calendar: 340 } }

eval: { greedy: only }
