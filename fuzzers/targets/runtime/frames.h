#pragma once

#include <cstdint>

namespace ravel::fuzzers {

/// Aborts from within two functions, which the low 16 bits of the key choose.
///
/// ClusterFuzz knows a crash by three lines: here the assertion's text and these two frames. It groups two crashes if
/// two of their lines are equal, or if the lines' letters are 80% alike. So both frames vary, and their names are
/// short.
[[noreturn]] void abort_under_frames(uint64_t key);

} // namespace ravel::fuzzers
