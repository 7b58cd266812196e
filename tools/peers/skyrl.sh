#!/usr/bin/env bash
# Trains a tiny model on a real SkyRL server, with its JAX backend on the CPU. Needs python3 to be 3.12 or later.
set -euo pipefail
cd "$(dirname "$0")/../.."
export VIRTUAL_ENV=$PWD/.cache/skyrl
if [[ ! -d $VIRTUAL_ENV ]] || ! "$VIRTUAL_ENV/bin/python" -c 'import skyrl' 2>/dev/null; then
  python3 -c 'import sys; sys.version_info >= (3, 12) or sys.exit("SkyRL needs Python 3.12 or later as python3.")'
  python3 -m venv --clear "$VIRTUAL_ENV"
  "$VIRTUAL_ENV/bin/pip" install --quiet uv
  # The newest flax does not import under the newest jax.
  "$VIRTUAL_ENV/bin/uv" pip install --quiet 'skyrl[tinker,jax]==0.3.0' jax==0.9.2 flax==0.12.6
fi
PATH=$VIRTUAL_ENV/bin:$PATH node node_modules/vitest/vitest.mjs run --project peers skyrl "$@"
