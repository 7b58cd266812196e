# RL with no answer key: a judge compares the attempts at each question.
model: { base: HuggingFaceTB/SmolLM2-135M-Instruct, lora: { rank: 8 } }
domains:
  explain:
    train: questions.csv
    holdOut: { validation: 0.25, test: 0.25 }
    judge:
      url: http://127.0.0.1:8000/v1
      name: your-model
      # keyEnv: JUDGE_KEY
      criterion: Correct, and clear to a ten-year-old
      prices: { input: 0.15, output: 0.6 }
      maxCost: 1
rollouts: { groups: 4, groupSize: 4 }
rl: { steps: 10 }
