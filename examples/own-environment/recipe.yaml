# RL in environment.ts, under a harness that is redrawn for each group.
# RL rewards only what a model sometimes does, and this one rarely calls a tool: use a larger one, or add an sft stage.
model: HuggingFaceTB/SmolLM2-135M-Instruct

domains:
  jugs:
    environment: environment.ts
    generate: { train: 200, validation: 20, test: 40 }
    harness:
      from: [minimal, codex, hermes]
      limits: { turns: 10 }

rollouts:
  maxTokens: 128

rl:
  efforts:
    max: { multiplier: null, steps: 20 }
