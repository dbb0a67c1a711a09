#pragma once

#include "support/hash.h"

#include <algorithm>

namespace ravel {

/// A coverage-guided fuzzer sets this, to learn what a compiler did when that compiler is not instrumented.
inline void (*feature_sink)(uint64_t feature) = nullptr;

/// Whether a fuzzer is listening, so that features are worth computing.
inline bool wants_features() { return feature_sink != nullptr; }

/// Tells the fuzzer of a feature: something that one input may show and another not. Each value should have few
/// possibilities, since an engine keeps an input for every new combination.
template <class... Values>
void note_feature(std::string_view family, Values... values) {
  if (!wants_features())
    return;
  uint64_t hash = hash_text(family);
  ((hash = hash_combine(hash, static_cast<uint64_t>(values))), ...);
  feature_sink(hash);
}

/// Caps a count at `most`, for a feature that tells only small counts apart.
constexpr size_t up_to(size_t count, size_t most) { return std::min(count, most); }

} // namespace ravel
