#include "fuzzers/targets/engines/entry_points.h"
#include "fuzzers/targets/runtime/robustness.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ravel::fuzzers::exercise_bytecode(ravel::fuzzers::as_text(data, size));
  return 0;
}
