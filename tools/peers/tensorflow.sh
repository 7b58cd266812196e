#!/usr/bin/env bash
# Tests the backend "tensorflow" on the real @tensorflow/tfjs-node-gpu, without a GPU. Needs Linux and micromamba.
# The package's own install script fetches libtensorflow 2.9 for CUDA 11. This builds it on conda-forge's CPU build.
set -euo pipefail
cd "$(dirname "$0")/../.."
home=$PWD/.cache/tensorflow
package=$home/node_modules/@tensorflow/tfjs-node-gpu
binding=$package/lib/napi-v8/tfjs_binding.node

if [[ ! -e $binding ]]; then
  [[ -e $home/env ]] || micromamba create --quiet --yes --prefix "$home/env" --channel conda-forge 'libtensorflow=2.19.*=cpu*'
  npm install --prefix "$home" --ignore-scripts --no-audit --no-fund @tensorflow/tfjs-node-gpu@4.22.0
  # It must register with the engine's own copy of tfjs.
  rm -r "$home/node_modules/@tensorflow/tfjs"
  ln -s "$PWD/packages/engine/node_modules/@tensorflow/tfjs" "$home/node_modules/@tensorflow/tfjs"
  mkdir -p "$(dirname "$binding")"
  c++ -std=c++17 -O1 -shared -fPIC -w -DNODE_GYP_MODULE_NAME=tfjs_binding "$package"/binding/*.cc -o "$binding" \
    -I"$(dirname "$(node -p process.execPath)")/../include/node" -I"$home/env/include" \
    -L"$home/env/lib" -Wl,-rpath,"$home/env/lib" -ltensorflow -ltensorflow_framework
fi

link=packages/engine/node_modules/@tensorflow/tfjs-node-gpu
ln -sfn "$package" "$link"
trap 'rm "$link"' EXIT
TEMPERKIT_TEST_ON=tensorflow TF_CPP_MIN_LOG_LEVEL=2 LD_PRELOAD=$home/env/lib/libstdc++.so.6 \
  node node_modules/vitest/vitest.mjs run engine/src/elsewhere
