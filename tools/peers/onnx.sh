#!/usr/bin/env bash
# Has the real transformers.js run our ONNX exports, in Node and in Chromium.
set -euo pipefail
cd "$(dirname "$0")/../.."
(cd examples/browser && npm install --no-audit --no-fund --silent)
node node_modules/vitest/vitest.mjs run --project peers --no-file-parallelism tools/peers/onnx "$@"
