#include "fuzzers/bytecode/generate.h"
#include "fuzzers/generators/statistics.h"
#include "harness/campaign/case_source.h"
#include "harness/commands/generator_flags.h"
#include "ir/parse_features.h"
#include "ir/print.h"
#include "pipeline/vm/file.h"
#include "pipeline/vm/text.h"
#include "support/json.h"
#include "support/text.h"
#include "support/user_files.h"

namespace ravel::harness {
namespace {

constexpr uint64_t default_statistics_count = 10'000;

Json as_json(const fuzzers::Statistics& statistics) {
  Json json{{"cases", statistics.cases()},           {"median_blocks", statistics.blocks_quantile(0.5)},
            {"mean_lanes", statistics.mean_lanes()}, {"blocks_run", statistics.blocks_run()},
            {"edges_run", statistics.edges_run()},   {"sensitivity", statistics.sensitivity()},
            {"retried", statistics.retried()},       {"trivial", statistics.trivial()}};
  for (size_t family = 0; family < fuzzers::family_names.size(); ++family)
    json["families"][std::string(fuzzers::family_names[family])] =
        statistics.share(static_cast<fuzzers::Family>(family));
  for (ir::Feature feature : ir::all_features.list())
    json["features"][std::string(name(feature))] = statistics.share(feature);
  for (ir::Shape shape : ir::all_shapes())
    json["shapes"][std::string(name(shape))] = statistics.share(shape);
  return json;
}

class Gen final : public Subcommand {
public:
  std::string name() const override { return "gen"; }
  std::string summary() const override { return "Write generated cases"; }

  std::vector<Option> options() override {
    return generator_.after(
        {{"--seed", "N", "What the cases are drawn from (default: 0)", &seed_},
         {"--count", "N", "How many cases (default: 1, or 10000 for --stats)", &count_},
         {"--out", "DIR", "Write them to this folder, and not to standard output", &out_},
         {"--force", "", "Replace files there that hold something else", &force_},
         {"--bytecode", "", "Use the bytecode generator: write .rvb files, or print a disassembly", &bytecode_},
         {"--features", "NAME,...",
          "The types and ops that cases may use, or all (default: i64, which every oracle takes)", &features_},
         {"--stats", "", "Print what the cases reach, in place of the cases", &stats_}});
  }

  Result<Exit> run(const Invocation& invocation) override {
    RAVEL_LET(options, generator_.parse());
    const auto features = ir::parse_features(split(join(features_, ","), ','));
    if (!features)
      return error("--features: {}", features.error().message);
    options.limits.features = *features;
    const uint64_t count = count_.value_or(stats_ ? default_statistics_count : 1);
    if (out_.empty() && !stats_ && count != 1)
      return error("--count needs --out DIR, since a file holds one case");
    if (bytecode_ && (stats_ || options.family))
      return error("--stats and --family do not apply to --bytecode");
    RAVEL_TRY(out_.empty() ? Result<>() : make_folders(out_));

    const uint64_t seed = seed_.value_or(0);
    fuzzers::Statistics statistics;
    for (uint64_t number = 0; number < count; ++number) {
      Choices choices = program_choices(seed, number);
      const Path stem = Path(out_) / fmt::format("{}-{:06}", seed, number);
      if (bytecode_) {
        RAVEL_TRY(deliver(fuzzers::generate_module(choices, options), stem));
        continue;
      }
      const fuzzers::Generated generated = fuzzers::generate(choices, options);
      if (stats_)
        statistics.add(generated, choices);
      if (!out_.empty())
        RAVEL_TRY(write_output(stem.string() + ".rvl", print(generated.subject), force_));
      else if (!stats_)
        fmt::print("{}", print(generated.subject));
    }
    if (stats_)
      fmt::print("{}", invocation.json ? json_text(as_json(statistics)) : to_string(statistics));
    return Exit::Success;
  }

private:
  Result<> deliver(const vm::Module& module, const Path& stem) const {
    if (!out_.empty())
      return write_output(stem.string() + ".rvb", vm::encode(module), force_);
    fmt::print("{}", vm::disassemble(module));
    return {};
  }

  GeneratorFlags generator_;
  std::optional<uint64_t> seed_;
  std::optional<uint64_t> count_;
  std::string out_;
  std::vector<std::string> features_;
  bool force_ = false;
  bool stats_ = false;
  bool bytecode_ = false;
};

} // namespace

std::unique_ptr<Subcommand> gen_command() { return std::make_unique<Gen>(); }

} // namespace ravel::harness
