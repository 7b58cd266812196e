# SFT and then RL on a log of support chats. Each assistant turn is a task, and no tool runs.
model: HuggingFaceTB/SmolLM2-135M-Instruct

domains:
  support:
    environment: replay
    train: log.jsonl
    # Whole conversations are held out.
    holdOut: { validation: 0.15, test: 0.15 }
    options:
      freeText: [hand_over.summary]
      # Where the log replies in text, this teaches only not to call a tool. A judge grades the words: see README.md.
      anyReply: true

# Imitation first, so that the model sometimes makes the right call. Held-out conversations are left out here too.
sft:
  data: log.jsonl
  epochs: 3
  batchSize: 2

rollouts:
  groups: 8
  maxTokens: 96

rl:
  efforts:
    max: { multiplier: null, steps: 20 }
