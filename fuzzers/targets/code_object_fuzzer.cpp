#include "fuzzers/targets/engines/entry_points.h"
#include "oracles/amdgpu/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ravel::amdgpu::exercise_code_object(ravel::fuzzers::as_text(data, size));
  return 0;
}
