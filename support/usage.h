#pragma once

#include <sys/resource.h>

namespace ravel {

/// The CPU time in a report from `wait4` or `getrusage`.
inline double seconds_of(const rusage& usage) {
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         (1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec));
}

} // namespace ravel
