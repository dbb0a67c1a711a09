#pragma once

#include "ir/interpreter.h"
#include "ir/parse.h"
#include "ir/print.h"

#include <gtest/gtest.h>

namespace ravel::fuzzers::testing {

/// Whether a case verifies, finishes, keeps within the limits and equals what its text parses to.
inline ::testing::AssertionResult is_valid(const ir::Case& subject, const ir::Limits& limits = {}) {
  const std::string text = ir::print(subject);
  const auto parsed = ir::parse_valid_case(text);
  if (!parsed)
    return ::testing::AssertionFailure() << parsed.error().message << '\n' << text;
  if (*parsed != subject)
    return ::testing::AssertionFailure() << "its text parses to another case\n" << text;
  if (const auto limit = ir::exceeded_limit(subject, limits))
    return ::testing::AssertionFailure() << *limit << '\n' << text;
  return ::testing::AssertionSuccess();
}

} // namespace ravel::fuzzers::testing
