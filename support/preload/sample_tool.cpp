// sample_tool DEED: the program that the launcher's tests run. It prints what earlier runs might have left behind, and
// then misbehaves as it is told.

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

namespace {

const pid_t loaded_by = getpid();
int runs = 0;
int* const on_heap = new int(0);
alignas(4096) std::array<char, 4096> page;

int misbehave(std::string_view deed) {
  if (deed == "grow")
    for (const size_t bytes : {size_t{1} << 20, size_t{20} << 20, size_t{20} << 20, size_t{64} << 20})
      (new std::vector<char>(bytes, 'x'))->back() = 'y';
  if (deed == "thread")
    std::thread([] { ++runs; }).join();
  if (deed == "protect") {
    page[0] = 1;
    mprotect(page.data(), page.size(), PROT_READ);
  }
  if (deed == "abort")
    std::abort();
  if (deed == "wait")
    pause();
  for (volatile bool spinning = deed == "spin"; spinning;) {
  }
  if (deed == "cmdline") {
    std::string words;
    std::getline(std::ifstream("/proc/self/cmdline"), words);
    return words.contains("cmdline") ? 0 : 1;
  }
  return deed == "exit" ? 3 : 0;
}

} // namespace

int main(int count, char** words) {
  std::array<char, 256> input{};
  if (count != 2 || read(STDIN_FILENO, input.data(), input.size() - 1) < 0)
    return 2;
  const char* const preload = std::getenv("LD_PRELOAD");
  std::printf("%d\nrun %d, heap %d, %s, %s: %s", loaded_by, ++runs, ++*on_heap, std::getenv("SAMPLE"),
              preload != nullptr && std::string_view(preload).contains("/proc/") ? preload : "no preload",
              input.data());
  std::fflush(stdout);
  for (const std::string_view piece : {"a ", "line\n", "and the ", "rest"})
    if (write(STDERR_FILENO, piece.data(), piece.size()) < 0)
      return 2;
  return misbehave(words[1]);
}
