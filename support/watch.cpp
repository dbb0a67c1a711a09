#include "support/watch.h"

#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace ravel {
namespace {

/// The share of an uninterruptible sleep that counts as waiting. Such a thread is usually reading a slow disk, but may
/// be stuck in a GPU's driver.
constexpr double uninterruptible_share = 0.1;
/// A longer gap between two samples means that the watcher itself was held up, and says nothing about the program.
constexpr double longest_gap = 3 * watch_interval;

std::vector<Path> threads_of(pid_t process) {
  std::vector<Path> threads;
  std::error_code gone;
  for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", process), gone), end;
       !gone && thread != end; thread.increment(gone))
    threads.push_back(thread->path());
  return threads;
}

/// The fields of a `stat` file from the state on, which is the third. Empty if the process has gone.
std::vector<std::string> stat_fields(const Path& folder) {
  const std::string text = read_file(folder / "stat").value_or("");
  return split(std::string_view(text).substr(text.rfind(')') + 1), ' ');
}

/// The CPU time of a process and of the children that it has waited for.
double cpu_seconds_of(pid_t process) {
  constexpr size_t first_time = 11;
  constexpr size_t last_time = 14;
  const std::vector<std::string> fields = stat_fields(fmt::format("/proc/{}", process));
  uint64_t ticks = 0;
  for (size_t n = first_time; n <= last_time && n < fields.size(); ++n)
    ticks += parse_unsigned(fields[n]).value_or(0);
  return static_cast<double>(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

/// The share of the time since the last sample that counts as waiting, judged by the state of one thread.
double waiting_share(const Path& thread) {
  const std::vector<std::string> fields = stat_fields(thread);
  if (fields.empty() || fields[0] == "R")
    return 0;
  // Some kernels do not list a thread's children, and one of those may be at work.
  return fields[0] == "D" || access((thread / "children").c_str(), R_OK) != 0 ? uninterruptible_share : 1;
}

} // namespace

std::vector<pid_t> process_tree(pid_t root) {
  std::vector<pid_t> tree{root};
  for (size_t next = 0; next < tree.size(); ++next)
    for (const Path& thread : threads_of(tree[next])) {
      std::ifstream children(thread / "children");
      for (pid_t child = 0; children >> child;)
        tree.push_back(child);
    }
  return tree;
}

Watch::Watch(pid_t root) : root_(root), last_sample_(wall_seconds()) {}

void Watch::sample(bool excused) {
  double share = excused ? 0 : 1;
  cpu_ = 0;
  for (const pid_t process : process_tree(root_)) {
    cpu_ += cpu_seconds_of(process);
    for (const Path& thread : threads_of(process))
      if (share > 0)
        share = std::min(share, waiting_share(thread));
  }
  first_cpu_ = first_cpu_.value_or(cpu_);
  const double now = wall_seconds();
  waiting_ += share * std::min(now - std::exchange(last_sample_, now), longest_gap);
}

} // namespace ravel
