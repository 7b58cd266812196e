#!/usr/bin/env bash
# Has the real llama.cpp and Ollama load our GGUF exports. Needs Linux and micromamba.
set -euo pipefail
cd "$(dirname "$0")/../.."
# Each has a ggml of its own, so they cannot share a prefix.
for program in llama.cpp ollama; do
  home=$PWD/.cache/$program
  [[ -e $home ]] || micromamba create --quiet --yes --prefix "$home" --channel conda-forge "$program=*=cpu*"
  PATH=$PATH:$home/bin
done
node node_modules/vitest/vitest.mjs run --project peers llama-cpp "$@"
