# The control for RL: the cold start reads its demonstrations once more, which takes longer than all of RL and distillation.
model:
  base: ../../runs/reasoning-cold-start
  lora: { rank: 32 }

runtime: { matmul: int16 }

domains:
  reasoning: { validation: data/validation.jsonl, test: data/test.jsonl, verifier: exact }

sft: { data: data/sft.jsonl, batchSize: 6, keepPromptsTogether: true }

eval: { greedy: only, by: task, base: false, maxTokens: 300 }
