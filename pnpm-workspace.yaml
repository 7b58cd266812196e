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
  - node-liblzma
