#!/usr/bin/env bash
# Sends metrics to a real MLflow tracking server.
set -euo pipefail
cd "$(dirname "$0")/../.."
export VIRTUAL_ENV=$PWD/.cache/mlflow
VERSION=3.19.0
if ! compgen -G "$VIRTUAL_ENV/lib/*/site-packages/mlflow-$VERSION.dist-info" >/dev/null; then
  python3 -m venv --clear "$VIRTUAL_ENV"
  "$VIRTUAL_ENV/bin/pip" install --quiet uv
  "$VIRTUAL_ENV/bin/uv" pip install --quiet "mlflow==$VERSION"
fi
PATH=$VIRTUAL_ENV/bin:$PATH node node_modules/vitest/vitest.mjs run --project peers mlflow "$@"
