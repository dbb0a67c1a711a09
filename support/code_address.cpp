#include "support/code_address.h"

#include <dlfcn.h>
#include <unwind.h>

namespace ravel {

std::optional<size_t> function_offset(void* address) {
  const char* start = static_cast<char*>(_Unwind_FindEnclosingFunction(address));
  Dl_info file{};
  if (start == nullptr || dladdr(start, &file) == 0)
    return std::nullopt;
  return static_cast<size_t>(start - static_cast<char*>(file.dli_fbase));
}

} // namespace ravel
