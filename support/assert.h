#pragma once

#include <source_location>

namespace ravel {

/// Ends the process because one of Ravel's own invariants is broken. Never use it for bad input.
[[noreturn]] void broken_invariant(const char* text, std::source_location where = std::source_location::current());

} // namespace ravel

/// Checks an invariant, in every build type.
#define RAVEL_ASSERT(...) ((__VA_ARGS__) ? void() : ::ravel::broken_invariant(#__VA_ARGS__))
