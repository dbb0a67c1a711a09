// AFL++'s custom mutator. It is loaded as TARGET.mutator.so, and relays to the TARGET beside it: see mutation_wire.h.

#include "fuzzers/targets/engines/entry_points.h"
#include "fuzzers/targets/engines/mutation_wire.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace ravel::fuzzers {
namespace {

constexpr int trim_steps = 8;
constexpr uint64_t crossover_odds = 10;

[[noreturn]] void give_up(const std::string& target) {
  std::fprintf(stderr, "%s %s did not answer; the mutator library must lie beside its target\n", target.c_str(),
               mutate_flag);
  std::exit(1);
}

class Relay {
public:
  explicit Relay(unsigned seed) : seed_(uint64_t{seed} << 32) {
    Dl_info library{};
    dladdr(&trim_steps, &library);
    target_ = library.dli_fname;
    target_.erase(std::min(target_.rfind(".mutator.so"), target_.size()));

    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      give_up(target_);
    if (fork() == 0) {
      dup2(ends[1], STDIN_FILENO);
      dup2(ends[1], STDOUT_FILENO);
      // These variables are removed, or the mutator's coverage would count as that of the input being run.
      for (const char* variable : {"__AFL_SHM_ID", "__AFL_SHM_FUZZ_ID"})
        unsetenv(variable);
      execl(target_.c_str(), target_.c_str(), mutate_flag, nullptr);
      _exit(1);
    }
    close(ends[1]);
    requests_ = fdopen(ends[0], "w");
    replies_ = fdopen(fcntl(ends[0], F_DUPFD_CLOEXEC, 0), "r");
  }
  Relay(const Relay&) = delete;
  ~Relay() {
    std::fclose(requests_);
    std::fclose(replies_);
  }

  size_t fuzz(std::string_view input, std::string_view donor, size_t max_size, uint8_t** out) {
    const bool crosses = !donor.empty() && seed_ % crossover_odds == 0;
    return ask(crosses ? Mutation::Crossover : Mutation::Mutate, input, crosses ? donor : "", max_size, out);
  }

  void begin_trimming(std::string_view input) {
    trimmed_ = input;
    step_ = 0;
  }
  size_t trim(uint8_t** out) { return ask(Mutation::Trim, trimmed_, {}, trimmed_.size(), out); }
  int end_step(bool same_coverage) {
    if (same_coverage)
      trimmed_ = mutant_;
    return ++step_;
  }

private:
  size_t ask(Mutation mutation, std::string_view input, std::string_view donor, size_t max_size, uint8_t** out) {
    const MutationRequest request{mutation, seed_++, max_size};
    std::fwrite(&request, sizeof request, 1, requests_);
    send_string(requests_, input);
    send_string(requests_, donor);
    if (std::fflush(requests_) != 0 || !receive_string(replies_, mutant_))
      give_up(target_);
    *out = reinterpret_cast<uint8_t*>(mutant_.data());
    return mutant_.size();
  }

  std::string target_;
  std::FILE* requests_;
  std::FILE* replies_;
  uint64_t seed_;
  std::string mutant_;
  std::string trimmed_;
  int step_ = 0;
};

} // namespace

extern "C" {

void* afl_custom_init(void* /*state*/, unsigned seed) { return new Relay(seed); }
void afl_custom_deinit(void* relay) { delete static_cast<Relay*>(relay); }

size_t afl_custom_fuzz(void* relay, uint8_t* input, size_t size, uint8_t** out, uint8_t* donor, size_t donor_size,
                       size_t max_size) {
  return static_cast<Relay*>(relay)->fuzz(as_text(input, size), as_text(donor, donor_size), max_size, out);
}

int32_t afl_custom_init_trim(void* relay, uint8_t* input, size_t size) {
  static_cast<Relay*>(relay)->begin_trimming(as_text(input, size));
  return trim_steps;
}
size_t afl_custom_trim(void* relay, uint8_t** out) { return static_cast<Relay*>(relay)->trim(out); }
int32_t afl_custom_post_trim(void* relay, uint8_t success) {
  return static_cast<Relay*>(relay)->end_step(success != 0);
}
}

} // namespace ravel::fuzzers
