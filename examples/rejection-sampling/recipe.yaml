model: HuggingFaceTB/SmolLM2-135M-Instruct

domains:
  sums:
    environment: tasks.ts
    generate: { train: 200, test: 100 }

rollouts: { groups: 8, groupSize: 8, maxTokens: 48 }

stages:
  - use: ./stage.ts
    options: { steps: 20 }
