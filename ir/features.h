#pragma once

#include "support/enum_set.h"

#include <array>
#include <string_view>

namespace ravel::ir {

/// A part of the language that a target may lack. Types and ops name theirs, and a target's limits list those that it
/// takes.
enum class Feature : uint8_t {
  // clang-format off
  I8, I16, I64, Vectors, Aggregates, Division, Arithmetic, Bits, F16, F32, F64, Ieee, Pointers, FlatPointers, Frames,
  Waves, ExactWaves, Reconvergence, Shared, Atomics, WideAtomics,
  // clang-format on
};
using Features = EnumSet<Feature>;

/// The features' names, in the order of `Feature`.
inline constexpr auto feature_names = std::to_array<std::string_view>(
    {"i8",     "i16",   "i64",         "vectors",       "aggregates", "division", "arithmetic",
     "bits",   "f16",   "f32",         "f64",           "ieee",       "pointers", "flat-pointers",
     "frames", "waves", "exact-waves", "reconvergence", "shared",     "atomics",  "wide-atomics"});
static_assert(feature_names.size() == std::to_underlying(Feature::WideAtomics) + 1);

constexpr std::string_view name(Feature feature) { return feature_names[std::to_underlying(feature)]; }

/// The features of version 1 of the case format, which are also all that bytecode has.
constexpr Features basic_features{Feature::I64};

/// The features in which lanes interact. docs/waves.md has their rules.
constexpr Features interactions{Feature::Waves,  Feature::ExactWaves, Feature::Reconvergence,
                                Feature::Shared, Feature::Atomics,    Feature::WideAtomics};

constexpr Features all_features = [] {
  Features all;
  for (size_t n = 0; n < feature_names.size(); ++n)
    all.insert(static_cast<Feature>(n));
  return all;
}();

} // namespace ravel::ir
