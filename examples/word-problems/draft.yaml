# A draft head for the student that recipe.yaml ends in. Only the training problems are sampled from.
model: ../../runs/word-problems/model

draft:
  data: data/train.jsonl
  efforts: [low, high, max]
  maxTokens: 160
  # These replies use few different tokens.
  vocabulary: 2048

eval:
  split: none
