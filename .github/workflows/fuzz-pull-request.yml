name: Fuzz a pull request

on:
  pull_request:

permissions:
  actions: read # Corpora are kept as artifacts.
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        sanitizer: [address, undefined, memory]
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/clusterfuzzlite
        with:
          mode: code-change
          seconds: 600
          sanitizer: ${{ matrix.sanitizer }}
