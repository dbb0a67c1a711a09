#include "harness/campaign/case_source.h"
#include "harness/commands/command.h"
#include "ir/print.h"

namespace ravel::harness {
namespace {

class Gen final : public Subcommand {
public:
  std::string name() const override { return "gen"; }
  std::string summary() const override { return "Write generated cases"; }

  std::vector<Option> options() override {
    return {{"--seed", "N", "What the cases are drawn from (default: 0)", &seed_},
            {"--count", "N", "How many cases (default: 1)", &count_},
            {"--out", "DIR", "Write them to this folder, and not to standard output", &out_},
            {"--blocks", "N", "Make cases of about this size", &blocks_}};
  }

  Result<Exit> run(const Invocation& /*invocation*/) override {
    fuzzers::GeneratorOptions options;
    if (blocks_ && (*blocks_ == 0 || *blocks_ > max_generated_blocks))
      return error("--blocks takes 1 to {}", max_generated_blocks);
    if (blocks_)
      options.blocks = static_cast<uint32_t>(*blocks_);
    if (out_.empty() && count_.value_or(1) != 1)
      return error("--count needs --out DIR, since a file holds one case");
    RAVEL_TRY(out_.empty() ? Result<>() : make_folders(out_));
    const uint64_t seed = seed_.value_or(0);
    for (uint64_t number = 0; number < count_.value_or(1); ++number) {
      Choices choices = program_choices(seed, number);
      const std::string text = print(fuzzers::generate_case(choices, options));
      if (out_.empty())
        fmt::print("{}", text);
      else
        RAVEL_TRY(write_file(Path(out_) / fmt::format("{}-{:06}.rvl", seed, number), text));
    }
    return Exit::Success;
  }

private:
  std::optional<uint64_t> seed_;
  std::optional<uint64_t> count_;
  std::string out_;
  std::optional<uint64_t> blocks_;
};

} // namespace

std::unique_ptr<Subcommand> gen_command() { return std::make_unique<Gen>(); }

} // namespace ravel::harness
