# The student starts as a merge that is fitted to both teachers. `npm run example` sets them from --teachers.
model:
  base: HuggingFaceTB/SmolLM2-135M-Instruct
  merge:
    - { model: ../../runs/reasoning, domain: reasoning, tasks: 30 }
    - { model: ../../runs/calendar, domain: calendar, weight: 2 }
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
  steps: 6
  groups: 12
  groupSize: 1
  validationTasks: 24
  learningRate: 5.0e-5
  schedule: linear
  sft: { steps: 80, batchSize: 6, trajectories: { reasoning: 80, calendar: 180 }, learningRate: 3.0e-4 }

eval: { greedy: only }
