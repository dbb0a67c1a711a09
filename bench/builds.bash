#!/usr/bin/env bash
# Sourced by the measurements that run campaigns.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
ravel=${RAVEL:-$root/build/ravel}
# shellcheck disable=SC2034 # The scripts that source this file use it.
all_oracles=(vm structurizer spirv-val spirv-opt vulkan glsl spirv-cross naga radv llvm-cfg amdgpu opencl llvm-spirv llvm-coro iree)

# campaign BUILD ORACLE FOLDER ARGS...: runs on one core. It recognises the known issues, but does not steer its cases
# away from them.
campaign() {
  local tools=()
  case $1 in
  llvm-22 | spirv-tools | mesa | iree) ;;
  llvm-*) tools=(--llvm "$root/.targets/$1/bin") ;;
  spirv-tools-latest) tools=(--spirv-tools "$root/.targets/$1/bin") ;;
  mesa-latest | swiftshader) tools=(--icd "$root/.targets/$1/icd.json") ;;
  *) echo "$0: no build is called $1" >&2 && exit 2 ;;
  esac
  rm -rf "$3"
  mkdir -p "$(dirname "$3")"
  sed --regexp-extended "/^(avoid|cure_first) /d; s#\"(regressions|twins)/#\"$root/corpus/\\1/#g" \
    "$root/corpus/known-issues.toml" >"$3.toml"
  "$ravel" fuzz --oracle "$2" "${tools[@]}" --no-known --known "$3.toml" --jobs 1 --out "$3" "${@:4}" \
    >"$3.log" 2>&1 || [[ $? == 3 && -f $3/summary.json ]] || # Status 3 only means that the run decided too little.
    { cat "$3.log" >&2 && return 1; }
}
