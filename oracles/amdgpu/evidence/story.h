#pragma once

#include "oracles/emulator/dispatch.h"
#include "oracles/reproducer.h"

namespace ravel::amdgpu {

/// A dispatch that some code gets wrong, with the way to judge any run of it.
struct Trial {
  std::string kernel;
  Dispatch dispatch;
  /// The address of the first wrong byte among those that a lane is responsible for.
  std::function<std::optional<uint64_t>(const Completion&, uint32_t lane)> wrong_address;
};

struct LoadedCode {
  Kernel kernel;
  Decoder& decoder;
};

/// An instruction's place in an assembly listing.
struct Site {
  std::string function;
  /// How many of the function's instructions come before it.
  size_t position = 0;
};

struct Story {
  std::vector<oracles::Exhibit> exhibits;
  /// The sites of the instruction that first goes wrong, and then of the others that the story mentions.
  std::vector<Site> sites;
};

/// Tells where a lane first goes wrong, and whether that needs registers that do not start as zero. `right` is other
/// code for the same kernel, the most alike first.
Story tell_story(const LoadedCode& code, const Trial& trial, uint32_t lane, std::span<const LoadedCode> right);

} // namespace ravel::amdgpu
