#!/usr/bin/env bash
# Runs the kernels' tests and the emulated CUDA check under the sanitizers, with the arena's padding and free space
# poisoned. Needs Linux and GCC.
set -euo pipefail
cd "$(dirname "$0")"
npx cmake-js compile --log-level warn --parallel 4 --out build/sanitized --CDTEMPERKIT_SANITIZE=ON --CDTEMPERKIT_EMULATE=ON
# Node leaks by design at exit, and WebAssembly catches its own faults.
export ASAN_OPTIONS=detect_leaks=0:handle_segv=0:detect_stack_use_after_return=0
build/sanitized/temperkit-cuda-check --no-timing
export TEMPERKIT_ADDON=$PWD/build/sanitized/Release/temperkit.node
cd ..
LD_PRELOAD="$(c++ -print-file-name=libasan.so) $(c++ -print-file-name=libstdc++.so)" \
  node node_modules/vitest/vitest.mjs run native/src packages/engine/src/ops
