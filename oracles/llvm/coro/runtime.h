#pragma once

#include "oracles/llvm/coro/machine.h"

#include <cstdint>
#include <string>

namespace ravel::coro {

/// What the runtime reports of its own accord, beside the module's `Report`s. Every notice but `Lane` ends the program.
enum class Notice : char {
  /// A run starts. The value is its lane.
  Lane = 'l',
  /// The value is the number of frames that are still allocated.
  Leak = 'L',
  /// What was freed is not a live frame.
  BadFree = 'F',
  /// Memory beside a frame, or in a freed one, was written.
  StrayWrite = 'W',
  HeapFull = 'H',
};

/// A report is a line: its letter, a space, and its value in 16 hexadecimal digits.
constexpr uint32_t line_bytes = 19;
/// A run that reports this often is stopped. No correct run reports so much.
constexpr uint32_t max_run_lines = 512;

/// The `target` lines of a module.
std::string module_header(const Machine& machine);

/// The IR of a program's other half, which needs no C library. For each of the module's `@run_count` `@runs`, a lane
/// and a number of resumptions, it begins that lane on `@input`, awaits it that often or to its end, and destroys it.
/// Linked with no module, it makes no run.
std::string runtime(const Machine& machine);

} // namespace ravel::coro
