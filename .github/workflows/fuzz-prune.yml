name: Prune the fuzzing corpus

on:
  schedule:
    - cron: "41 8 * * *"
  workflow_dispatch:

permissions:
  actions: read # Corpora are kept as artifacts.
  contents: read

jobs:
  prune:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/clusterfuzzlite
        with:
          mode: prune
          seconds: 600
