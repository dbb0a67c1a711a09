#!/usr/bin/env bash
# Builds the fuzz targets into $OUT, under OSS-Fuzz's contract. The targets that need SPIRV-Tools or LLVM are built if
# that project's source is in $SRC.
set -euo pipefail
ravel=$SRC/ravel

# CMake takes CC, CXX, CFLAGS and CXXFLAGS from the environment. With no build type it adds no flags of its own.
configure() { cmake -G Ninja --log-level NOTICE -DCMAKE_BUILD_TYPE=None -S "$1" -B "$WORK/$2" "${@:3}"; }

options=(-DRAVEL_FUZZ_ENGINE=external "-DRAVEL_FUZZ_LIBRARY=$LIB_FUZZING_ENGINE" -DRAVEL_BUILD_TESTS=OFF
  -DRAVEL_WITH_VULKAN=OFF -DRAVEL_WITH_SPIRV_TOOLS=OFF -DRAVEL_WITH_LLVM=OFF "-DCMAKE_PREFIX_PATH=$WORK/installed")

if [[ -d $SRC/spirv-headers ]]; then
  configure "$SRC/spirv-headers" spirv-headers -DCMAKE_INSTALL_PREFIX="$WORK/installed" -DSPIRV_HEADERS_ENABLE_TESTS=OFF
  cmake --install "$WORK/spirv-headers"
fi

if [[ -d $SRC/spirv-tools ]]; then
  options+=(-DRAVEL_WITH_SPIRV_TOOLS=ON "-DRAVEL_SPIRV_TOOLS_SOURCE=$SRC/spirv-tools")
fi

if [[ -d $SRC/llvm-project ]]; then
  # Without assertions, as it is released: with them, each known miscompile is a crash that the targets must avoid.
  # Ravel needs RTTI. LLVM leaves those two checks out of its own UBSan builds. Its tools include shared libraries, which
  # would not link. The generators of its tables are instrumented too, and leak.
  ASAN_OPTIONS=detect_leaks=0 configure "$SRC/llvm-project/llvm" llvm -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_FLAGS_RELEASE="-DNDEBUG -fno-sanitize=vptr,function" \
    -DLLVM_TARGETS_TO_BUILD=AMDGPU -DLLVM_NO_DEAD_STRIP=ON -DLLVM_ENABLE_RTTI=ON \
    -DLLVM_ENABLE_{ZLIB,ZSTD,LIBXML2,LIBEDIT}=OFF -DLLVM_INCLUDE_{TOOLS,TESTS,BENCHMARKS,EXAMPLES,DOCS}=OFF
  ASAN_OPTIONS=detect_leaks=0 cmake --build "$WORK/llvm" --target llvm-libraries
  options+=(-DRAVEL_WITH_LLVM=ON "-DLLVM_DIR=$WORK/llvm/lib/cmake/llvm")
fi

configure "$ravel" ravel "${options[@]}"
rm -f "$WORK"/ravel/fuzz/*
cmake --build "$WORK/ravel" --target fuzz_targets --parallel "$(nproc)"

for program in "$WORK"/ravel/fuzz/*_fuzzer; do
  name=${program##*/}
  cp "$program" "$OUT"
  zip --quiet --junk-paths "$OUT/${name}_seed_corpus.zip" "$ravel/corpus/seeds/$name"/*
  if [[ -f $ravel/corpus/dictionaries/$name.dict ]]; then cp "$ravel/corpus/dictionaries/$name.dict" "$OUT"; fi
  printf '[libfuzzer]\nmax_len = 32768\n' >"$OUT/$name.options"
done
