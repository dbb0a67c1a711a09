#pragma once

#include <cstdint>

namespace ravel::fuzzers {

/// Traps within two functions, which the low 16 bits of the key choose. `abort` would put frames of its own on top.
///
/// ClusterFuzz knows a crash by three lines: here the assertion's text and these two frames. It groups two crashes if
/// two of their lines are equal, or if the lines' letters are 80% alike. So both frames vary, and their names are
/// short.
[[noreturn]] void trap_under_frames(uint64_t key);

} // namespace ravel::fuzzers
