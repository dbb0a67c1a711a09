# To submit this, add homepage, main_repo and primary_contact, and give the Dockerfile the same repository.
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
