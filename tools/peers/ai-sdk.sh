#!/usr/bin/env bash
# Tests the provider with the real AI SDK 7 under Node 22, the oldest that the SDK supports. Needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/../.."
home=$PWD/.cache/node-22
[[ -x $home/bin/node ]] || micromamba create --quiet --yes --prefix "$home" --channel conda-forge nodejs=22
"$home/bin/node" node_modules/vitest/vitest.mjs run --project shared packages/ai-sdk-provider "$@"
