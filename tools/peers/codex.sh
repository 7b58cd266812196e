#!/usr/bin/env bash
# Trains inside the real Codex CLI, which runs in a sandbox that reaches only the gateway. Needs Linux and bubblewrap.
set -euo pipefail
cd "$(dirname "$0")/../.."
npm install --prefix examples/codex/agent --no-save --no-audit --no-fund --silent @openai/codex@0.177.3
node node_modules/vitest/vitest.mjs run --project peers codex "$@"
