#!/usr/bin/env bash
# Runs the kernels' tests under the sanitizers, with the arena's padding and free space poisoned. Needs Linux and GCC.
set -euo pipefail
source "$(dirname "$0")/sanitized.sh"
export TEMPERKIT_ADDON=$PWD/build/sanitized/Release/temperkit.node
sanitized_tests native/src packages/engine/src/ops
