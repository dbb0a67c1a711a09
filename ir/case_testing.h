#pragma once

#include "ir/interpreter.h"
#include "ir/parse.h"

#include <stdexcept>

namespace ravel::ir::testing {

/// The case that a test spells out, without its `ravel` line. A mistake in it fails the test.
inline Case parse(std::string_view text) {
  auto parsed = parse_case(fmt::format("ravel {}\n{}", case_format_version, text));
  if (!parsed)
    throw std::invalid_argument(parsed.error().message);
  return *std::move(parsed);
}

/// The traces of a case that must verify and finish.
inline std::vector<Trace> traces(const Case& subject, const RunOptions& options = {}) {
  if (const auto verified = verify(subject); !verified)
    throw std::invalid_argument(to_string(subject.program, verified.error()));
  auto finished = run(subject, options);
  if (!finished)
    throw std::invalid_argument(to_string(subject.program, to_violation(finished.error())));
  return std::move(finished->traces);
}

} // namespace ravel::ir::testing
