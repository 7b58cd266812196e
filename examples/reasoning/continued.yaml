# The control for RL: the cold start goes on with its demonstrations for as long as all of RL and distillation take.
model:
  base: ../../runs/reasoning-cold-start
  lora: { rank: 32 }

runtime: { matmul: int16 }

domains:
  reasoning: { validation: data/validation.jsonl, test: data/test.jsonl, verifier: exact }

sft: { data: data/sft.jsonl, batchSize: 6, keepPromptsTogether: true, epochs: 2, maxSteps: 760 }

eval: { greedy: only, by: task, base: false, maxTokens: 300 }
