#include "oracles/llvm/toolchain/backend.h"

#include <algorithm>
#include <array>

namespace ravel::llvm_ir {
namespace {

bool says_target_is_lacking(std::string_view message) {
  return std::ranges::any_of(std::array{"unable to get target", "No available targets", "invalid target"},
                             [&](std::string_view sign) { return message.contains(sign); });
}

} // namespace

oracles::OrUnavailable<Toolchain> open_with_backend(const std::string& folder, std::string_view backend,
                                                    const Codegen& trial) {
  RAVEL_LET(toolchain, Toolchain::open(folder));
  const Result<> starts = toolchain.admit_program("llc");
  const Result<> works = starts ? admit(toolchain, trial) : starts;
  if (works)
    return std::move(toolchain);
  std::error_code absent;
  const bool has_llc = !toolchain.linked() && exists(std::filesystem::symlink_status(Path(folder) / "llc", absent));
  if (has_llc && (!starts || !says_target_is_lacking(works.error().message)))
    return oracles::broken({"its llc does not work. " + works.error().message});
  return error("needs an llc with the {} target. {}", backend, works.error().message);
}

} // namespace ravel::llvm_ir
