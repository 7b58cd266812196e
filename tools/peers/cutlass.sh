#!/usr/bin/env bash
# Compares the emulated tensor cores' fragments with the layouts in NVIDIA's CUTLASS. Needs Python, Linux and GCC.
set -euo pipefail
cd "$(dirname "$0")/../.."
home=$PWD/.cache/cutlass
if [[ ! -d $home/headers/cutlass_library ]]; then
  python3 -m venv --clear "$home"
  "$home/bin/pip" install --quiet --no-deps --target "$home/headers" nvidia-cutlass==4.2.0.0
  "$home/bin/pip" install --quiet --requirement .ci/cuda.txt
fi
cuda=$("$home/bin/python" -c 'import site; print(site.getsitepackages()[0])')/nvidia/cu13/include
cd native/cpp
c++ -std=c++17 -c check/layouts/cutlass.cc -o "$home/cutlass.o" \
  -isystem "$home/headers/cutlass_library/source/include" -isystem "$cuda" -isystem "$cuda/cccl"
c++ -std=c++17 -O2 -fcf-protection=none -o "$home/layouts" check/layouts/main.cc cuda/emulation/*.cc "$home/cutlass.o"
"$home/layouts"
