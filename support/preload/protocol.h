#pragma once

#include <cstddef>
#include <cstdint>

/// What a `Launcher` and the library that it preloads say to each other. Each message is one packet on a socket.
namespace ravel::preload {

/// The tool starts with these two descriptors: its end of the socket, and the library's file.
constexpr int socket_number = 3;
constexpr int library_number = 4;

/// This environment variable tells the library where to pause the tool.
constexpr const char* pause_variable = "RAVEL_PAUSE";
/// Pause before `main`. Each run brings its own arguments.
constexpr const char* pause_at_main = "main";
/// Pause at the first read of standard input, or as `/dev/stdin` is opened. Each run has the arguments that the tool
/// was started with.
constexpr const char* pause_at_input = "input";

constexpr size_t max_word_bytes = 16384;

struct Request {
  uint32_t cpu_seconds;
  /// The program and its arguments, each with a zero after it. The packet ends with the last of them.
  char words[max_word_bytes];
};

/// The library sends one of these once the tool has paused, and then one for each request.
struct Reply {
  /// The run's status, in the form that `wait` gives.
  int status;
  double cpu_seconds;
  /// False if the run changed something that cannot be put back. The paused tool then ends.
  bool goes_on;
};

} // namespace ravel::preload
