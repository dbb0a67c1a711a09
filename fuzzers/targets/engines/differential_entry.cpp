// The entry points of every differential target, and the flags that it takes besides its engine's.

#include "fuzzers/targets/engines/entry_points.h"
#include "fuzzers/targets/engines/mutation_wire.h"
#include "fuzzers/targets/inputs/failure_log.h"
#include "fuzzers/targets/runtime/differential.h"
#include "fuzzers/targets/runtime/shipped_files.h"
#include "ir/print.h"
#include "support/text.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>

namespace ravel::fuzzers {
namespace {

/// With this flag, the target prints the replays of the known issues, for a build script to append to the target.
constexpr std::string_view replay_flag = "--ravel-replay";
constexpr const char* own_file = "/proc/self/exe";
constexpr std::string_view no_known_flag = "--no-known";
constexpr const char* no_known_variable = "RAVEL_NO_KNOWN";

/// This is never destroyed, since the libraries under test may be torn down first.
Differential* target = nullptr;
std::span<char*> given_words;

std::string make_mutant(const MutationRequest& request, std::string_view input, std::string_view donor) {
  Choices choices(request.seed);
  const Codec& codec = target->codec();
  std::string mutant = request.mutation == Mutation::Mutate ? codec.mutate(input, choices)
                       : request.mutation == Mutation::Trim ? codec.trim(input, choices)
                                                            : codec.crossover(input, donor, choices);
  if (mutant.size() <= std::min<uint64_t>(request.max_size, max_input_bytes))
    return mutant;
  // The mutant is too large. Random bytes take its place, since they mean the generator's choices and can have any
  // size.
  constexpr uint64_t usual_choices = 256;
  mutant.resize(std::min(request.max_size, usual_choices));
  std::ranges::generate(mutant, [&] { return static_cast<char>(choices.below(256)); });
  return mutant;
}

int serve_mutants() {
  MutationRequest request{};
  std::string input;
  std::string donor;
  while (std::fread(&request, sizeof request, 1, stdin) == 1 && receive_string(stdin, input) &&
         receive_string(stdin, donor)) {
    send_string(stdout, make_mutant(request, input, donor));
    std::fflush(stdout);
  }
  return 0;
}

std::string standard_input() { return {std::istreambuf_iterator<char>(std::cin), {}}; }

int describe() {
  fmt::print("{}\n{}\n{}\n", target_greeting, target->info().name, target->version());
  return 0;
}

int decode() {
  const auto request = target->codec().decode(standard_input());
  fmt::print(request ? stdout : stderr, "{}", request ? print(request->input.subject) : request.error().message + "\n");
  return request ? 0 : 2;
}

int check() {
  std::vector<std::string> cures;
  for (const std::string_view word : given_words)
    if (word.starts_with(cure_flag))
      cures.emplace_back(word.substr(cure_flag.size()));
  const auto [outcome, applied] = target->check(standard_input(), std::move(cures));
  fmt::print("{} {}\n", applied_heading, join(applied, " "));
  if (!outcome.passed())
    fmt::print(stderr, "{}", outcome_section(outcome));
  return outcome.passed() ? 0 : 1;
}

oracles::Outcome check_afresh(const std::string& case_text, std::span<const std::string> cures) {
  Command command{{std::filesystem::read_symlink(own_file), std::string(check_flag)}, case_text};
  for (const std::string& cure : cures)
    command.words.push_back(std::string(cure_flag) + cure);
  const auto finished = run_command(command);
  return finished ? logged_outcome(*finished) : oracles::undecided(finished.error().message);
}

} // namespace
} // namespace ravel::fuzzers

using namespace ravel::fuzzers;

int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const std::span words(*arguments, *count);
  for (const auto& [flag, action] : {std::pair<std::string_view, int (*)()>(describe_flag, describe),
                                     {decode_flag, decode},
                                     {check_flag, check},
                                     {mutate_flag, serve_mutants}})
    if (words.size() > 1 && words[1] == flag) {
      given_words = words;
      target = new Differential(fuzzed_oracles(), {});
      std::exit(action());
    }
  if (words.size() > 1 && words[1] == replay_flag) {
    target = new Differential(fuzzed_oracles(), {.read_known = read_shipped});
    fmt::print("{}", target->replay_known().as_trailer());
    std::exit(0);
  }
  // The flag is removed, since AFL++'s driver would take it for a file.
  const size_t given = std::ranges::remove(words, no_known_flag).size();
  *count -= static_cast<int>(given);
  (*arguments)[*count] = nullptr;
  // libFuzzer starts copies of the target with the arguments that are left, so the flag reaches those in the
  // environment.
  if (given != 0)
    setenv(no_known_variable, "1", 1);
  target = new Differential(fuzzed_oracles(),
                            {.read_known = std::getenv(no_known_variable) == nullptr ? read_shipped : nullptr,
                             .replays = Replays::at_end_of(own_file),
                             .rerun = check_afresh});
  // AFL++ treats coverage that an input does not repeat as noise, so whatever is set up only once must be set up now.
  if (std::getenv("__AFL_SHM_ID") != nullptr)
    target->warm_up();
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) { return target->fuzz(as_text(data, size)) ? 0 : -1; }

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  return make_mutant({Mutation::Mutate, seed, max_size}, as_text(data, size), {})
      .copy(reinterpret_cast<char*>(data), max_size);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size, const uint8_t* second, size_t second_size,
                                 uint8_t* out, size_t max_size, unsigned seed) {
  // libFuzzer asks for a crossover as often as for a mutant. A crossover doubles the size, so most requests get a
  // mutant.
  constexpr unsigned crossover_odds = 5;
  const Mutation mutation = seed % crossover_odds == 0 ? Mutation::Crossover : Mutation::Mutate;
  return make_mutant({mutation, seed, max_size}, as_text(first, first_size), as_text(second, second_size))
      .copy(reinterpret_cast<char*>(out), max_size);
}
