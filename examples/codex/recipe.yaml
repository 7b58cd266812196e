model:
  base: HuggingFaceTB/SmolLM2-135M-Instruct
  template: chatml
  lora: { rank: 8 }
domains:
  bugs:
    environment: repository
    generate: { train: 40 }
    sandbox: { kind: bubblewrap, limits: { memoryBytes: 2147483648, processes: 512 } }
    harness:
      limits: { turns: 8 }
      external:
        codex:
          command: bash /opt/codex.sh
          mounts: { /opt/codex.sh: ./codex.sh, /opt/node_modules: ./agent/node_modules }
          share: 0.5
rollouts: { groups: 2, groupSize: 4, maxTokens: 256 }
rl: { steps: 10 }
eval: { split: none }
