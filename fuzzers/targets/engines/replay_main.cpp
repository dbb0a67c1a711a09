// Stands in for an engine in an ordinary build: it runs a target on each file that it is given.

#include "fuzzers/targets/engines/entry_points.h"
#include "support/files.h"

#include <span>

int main(int count, char** arguments) {
  if (LLVMFuzzerInitialize != nullptr)
    LLVMFuzzerInitialize(&count, &arguments);
  for (const char* path : std::span(arguments, count).subspan(1)) {
    const auto bytes = ravel::read_file(path);
    if (!bytes) {
      fmt::print(stderr, "{}\n", bytes.error().message);
      return 2;
    }
    LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(bytes->data()), bytes->size());
  }
}
