#!/usr/bin/env bash
# Tests the CUDA device without a GPU: its sources run on the host emulation, under AddressSanitizer. Needs Linux and GCC.
set -euo pipefail
source "$(dirname "$0")/sanitized.sh"
build/sanitized/temperkit-cuda-check --shrink 64 | grep -E 'FAILED|cases match'
export TEMPERKIT_CUDA_ADDON=$PWD/build/sanitized/Release/temperkit-cuda.node TEMPERKIT_TEST_ON=cuda
sanitized_tests engine/src/elsewhere cli/src/devices
