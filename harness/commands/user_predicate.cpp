#include "harness/commands/user_predicate.h"

#include "harness/commands/forms.h"
#include "oracles/check.h"

namespace ravel::harness {
namespace {

using namespace oracles;

struct Description {
  std::string command;
  uint32_t cpu_seconds;
  std::string form;
  const OracleInfo* maker;
  Settings maker_settings;
};

struct TestFile {
  std::string name;
  std::string bytes;
};

class UserTest final : public Oracle {
public:
  UserTest(Description test, std::unique_ptr<Oracle> maker) : test_(std::move(test)), maker_(std::move(maker)) {}

  ir::Limits limits(const ir::Settings& /*settings*/) const override { return {.features = ir::all_features}; }
  std::string version() const override { return "test " + test_.command; }

  OrOutcome<Plan> plan(const Request& request) override {
    const auto run = [this, &request](const Artifact&) {
      const auto file = make_file(request.input);
      return file ? run_test(*file) : skipped("the form could not be made: " + file.error().message);
    };
    const auto reproducer = [this, &request](const Circumstances&) -> OrOutcome<Reproducer> {
      RAVEL_LET(file, make_file(request.input));
      const std::string name = "repro" + Path(file.name).extension().string();
      return Reproducer{name, std::move(file.bytes), fmt::format("{} {}", test_.command, name)};
    };
    return Plan{{}, {"test", Owner::Target, run}, reproducer};
  }

private:
  OrOutcome<TestFile> make_file(const Input& input) const {
    ArtifactPtr artifact = input.artifact();
    if (maker_) {
      const Request request{input, with_fallbacks(test_.maker_settings, test_.maker->settings)};
      RAVEL_LET(plan, make_plan(*maker_, request));
      if (is_reproducer(test_.form) && plan.reproducer) {
        RAVEL_LET(reproducer, plan.reproducer({}));
        return TestFile{reproducer.file_name, reproducer.text};
      }
      RAVEL_LET(output, run_until(plan, request.input, test_.form));
      artifact = std::move(output);
    }
    return TestFile{fmt::format("candidate{}", extension(artifact->format())), artifact->bytes()};
  }

  Outcome run_test(const TestFile& file) const {
    const auto finished = [&]() -> Result<Finished> {
      RAVEL_LET(folder, TemporaryFolder::create());
      const Path path = folder.path() / file.name;
      RAVEL_TRY(write_file(path, file.bytes));
      return run_command({{"sh", "-c", test_.command + " \"$1\"", "sh", path.string()}, {}, test_.cpu_seconds});
    }();
    if (!finished)
      return undecided(finished.error().message);
    if (finished->succeeded())
      return fail(Kind::VerdictMismatch, "the test calls it interesting", finished->output + finished->errors);
    Outcome outcome = pass();
    outcome.message = finished->end == Finished::End::TimedOut ? "the test ran out of time; see --timeout"
                                                               : fmt::format("the test exited with {}", finished->code);
    outcome.detail = finished->errors;
    return outcome;
  }

  Description test_;
  std::unique_ptr<Oracle> maker_;
};

} // namespace

OracleInfo user_test_oracle(std::string command, uint32_t cpu_seconds, std::string form, const OracleInfo* maker,
                            Settings maker_settings) {
  const Description test{std::move(command), cpu_seconds, std::move(form), maker, std::move(maker_settings)};
  const auto open = [test](const Tools& tools) -> Result<std::unique_ptr<Oracle>> {
    if (test.maker == nullptr)
      return std::make_unique<UserTest>(test, nullptr);
    RAVEL_LET(opened, test.maker->open(tools));
    return std::make_unique<UserTest>(test, std::move(opened));
  };
  return {.name = user_predicate_name, .summary = "the user's own command", .open = open};
}

} // namespace ravel::harness
