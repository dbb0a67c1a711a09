# docs/oss-fuzz.md says what to add before submitting this.
language: c++
base_os_version: ubuntu-24-04
fuzzing_engines:
  - libfuzzer
  - afl
sanitizers:
  - address
  - undefined
  - memory
architectures:
  - x86_64
