packages:
  - packages/*
  - native
  - apps/*
  - tools
  - examples
onlyBuiltDependencies:
  - esbuild
ignoredBuiltDependencies:
  - core-js
  - "@mongodb-js/zstd"
  - msgpackr-extract
  - node-liblzma
# pnpm would install this optional peer in a workspace, and it downloads libtensorflow.
overrides:
  "@temperkit/engine>@tensorflow/tfjs-node-gpu": "-"
