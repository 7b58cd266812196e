#!/usr/bin/env bash
# Cross-compiles the NEON kernels, runs them under qemu, and compares each with this x86 machine's.
# Needs Debian's g++-aarch64-linux-gnu and qemu-user.
set -euo pipefail
cd "$(dirname "$0")"
build() {
  cmake -S . -B "build/across-$1" --log-level WARNING "${@:2}" >/dev/null
  cmake --build "build/across-$1" --target temperkit-across --parallel 4 >/dev/null
}
build here
build neon -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_EXE_LINKER_FLAGS=-static
build/across-here/temperkit-across write | qemu-aarch64 build/across-neon/temperkit-across compare
