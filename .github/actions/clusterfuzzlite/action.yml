name: ClusterFuzzLite
description: Builds the in-tree fuzz targets and runs them in one of ClusterFuzzLite's modes

inputs:
  mode:
    description: code-change, batch or prune
    required: true
  seconds:
    description: For all targets together
    required: true
  sanitizer:
    description: address, undefined or memory
    default: address

runs:
  using: composite
  steps:
    - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
      with:
        language: c++
        github-token: ${{ github.token }}
        sanitizer: ${{ inputs.sanitizer }}
    - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
      with:
        github-token: ${{ github.token }}
        mode: ${{ inputs.mode }}
        fuzz-seconds: ${{ inputs.seconds }}
        sanitizer: ${{ inputs.sanitizer }}
