# For sanitize.sh and emulate.sh: builds under AddressSanitizer, and defines how tests are run there.
cd "$(dirname "${BASH_SOURCE[0]}")"
npx cmake-js compile --log-level warn --parallel 4 --out build/sanitized --CDTEMPERKIT_SANITIZE=ON
# Node leaks by design at exit, and WebAssembly catches its own faults.
export ASAN_OPTIONS=detect_leaks=0:handle_segv=0:detect_stack_use_after_return=0

sanitized_tests() {
  cd ..
  LD_PRELOAD="$(c++ -print-file-name=libasan.so) $(c++ -print-file-name=libstdc++.so)" \
    node node_modules/vitest/vitest.mjs run "$@"
}
