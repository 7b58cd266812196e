name: Release

on: workflow_dispatch

concurrency: release

permissions:
  contents: read

env:
  TEMPERKIT_WERROR: "1"

jobs:
  addon:
    strategy:
      matrix:
        include:
          # The oldest runners, since an addon loads only on a glibc as new as the one that it was built on.
          - { platform: linux-x64, runner: ubuntu-22.04 }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    env:
      MACOSX_DEPLOYMENT_TARGET: "13.0"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - run: npm run setup
      - run: npx vitest run --project isolated native/src packages/engine/src/ops
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: native/build/Release/temperkit.node
          if-no-files-found: error

  publish:
    needs: addon
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0 }
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - uses: actions/download-artifact@v4
        with:
          path: ${{ runner.temp }}/prebuilt
      - run: npm test
      - name: Version, pack and publish
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          git config user.name "$GITHUB_ACTOR"
          git config user.email "$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com"
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm run release -- --prebuilt "$RUNNER_TEMP/prebuilt"
      - run: git push --follow-tags
