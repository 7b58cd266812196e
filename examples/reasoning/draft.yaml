# A draft head for the student that recipe.yaml ends in. Only the training problems are sampled from.
model: ../../runs/reasoning/model

draft:
  data: data/train.jsonl
  prompts: 720
  samples: 1
  efforts: [low, high, max]
  maxTokens: 200
  # These replies use few different tokens.
  vocabulary: 2048
  batchSize: 4

eval:
  split: none
