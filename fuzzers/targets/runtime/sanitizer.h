#pragma once

// What a target asks of a sanitizer's runtime. Each also works in a build that has none.

#include <csignal>

namespace ravel::fuzzers {

struct AddressError {
  /// The kind of error, as in `heap-use-after-free`.
  const char* description;
  /// The instruction that made the access, or null if the error is of another kind.
  void* place;
};

/// From now on, AddressSanitizer calls this before it prints a report.
void on_address_error(void (*handler)(AddressError));

/// Does what `sigaction` does. ClusterFuzz runs with options such as `handle_abort=2`, under which a sanitizer ignores
/// that call.
void set_signal_action(int number, const struct sigaction& action, struct sigaction* earlier = nullptr);

/// Stops a sanitizer from telling the engine of this process's death, upon which the engine would save the input.
void hide_death_from_engine();

} // namespace ravel::fuzzers
