# SmolLM2-135M-Instruct on SVAMP: SFT, three experts under budget control, then one student with an effort dial.
model: HuggingFaceTB/SmolLM2-135M-Instruct

runtime:
  memory: 8GB

domains:
  svamp:
    train: data/train.jsonl
    validation: data/validation.jsonl
    test: data/test.jsonl
    verifier: number
    cluster: story
    budgeted: thinking # the multipliers below are of the thinking alone

sft:
  data: [data/sft.jsonl, data/drills.jsonl]
  batchSize: 15
  keepPromptsTogether: true
  learningRate: 4.0e-4
  warmupSteps: 10

rollouts:
  groups: 16
  groupSize: 8
  maxTokens: 160

rl:
  learningRate: 5.0e-5
  schedule: linear
  validateEvery: 18
  validationSamples: 3
  budgetSamples: 2
  annealSteps: 2
  efforts:
    # Thinking does not pay at this size, so even with no budget RL drifts to the bare equation: max stops early.
    max: { multiplier: null, steps: 4 }
    high: { multiplier: 2.2, startMultiplier: 3, steps: 3 }
    low: { multiplier: 1.2, steps: 36, learningRate: 3.0e-5 }

mopd:
  steps: 16
  groups: 24
  groupSize: 1
  learningRate: 5.0e-5
  schedule: linear
  sft:
    steps: 100
    batchSize: 8
    trajectories: 120
    learningRate: 2.0e-4
    schedule: cosine
    warmupSteps: 3

eval:
  samples: 2
  headlineSamples: 8
