#include "harness/commands/file_settings.h"
#include "harness/commands/forms.h"
#include "harness/commands/terminal.h"
#include "harness/findings/picture.h"
#include "ir/print.h"
#include "support/json.h"
#include "support/user_files.h"

namespace ravel::harness {
namespace {

class Emit final : public Subcommand {
public:
  std::string name() const override { return "emit"; }
  std::string summary() const override { return "Print a case at any stage of its compilation"; }

  std::vector<Option> options() override {
    return oracles_.after(
        {{"file", "FILE", "A case or a finding", &file_},
         {"--as", "STAGE", fmt::format("dot, {}", form_names), &form_},
         {"--output", "FILE", "Write the stage's own format, which may be binary, to this file", &output_},
         {"--force", "", "Let --output replace a file that holds something else", &force_}});
  }

  Result<Exit> run(const Invocation& invocation) override {
    if (form_.empty())
      return error("emit needs --as STAGE: dot, {}", form_names);
    if (std::error_code absent; std::filesystem::equivalent(file_, output_, absent) && !force_)
      return error("{}: this is the input; choose another --output, or replace it with --force", output_);
    if (form_ == "dot" || form_ == "case") {
      RAVEL_LET(subject, load_case(file_));
      const std::string text = form_ == "dot" ? to_dot(subject, 0) : print(subject);
      return deliver(invocation, text, text);
    }

    RAVEL_LET(loaded, load(file_));
    RAVEL_LET(usual, oracle_for_form(form_, loaded, oracles_, invocation.registry));
    const Selection selection = with_file_settings({usual}, loaded, invocation.registry).back();
    RAVEL_LET(pool_options, oracles_.pool());
    Pool pool(invocation.registry, pool_options);
    const Opening opening = open_oracles(pool, {&selection, 1});
    report_missing(opening.missing);
    if (opening.present.empty())
      return Exit::NothingDecided;
    const Reply reply = pool.run({.task = is_reproducer(form_) ? Job::Task::Reproduce : Job::Task::Emit,
                                  .selection = selection,
                                  .input = *loaded.for_oracle(*opening.present[0].info),
                                  .stage = form_,
                                  .admit = true});
    if (reply.refusal)
      return std::unexpected(*reply.refusal);
    if (reply.reproducer)
      return deliver(invocation, reply.reproducer->text, reply.reproducer->text);
    if (reply.input && reply.input->bytes.empty()) {
      fmt::print(stderr, "{}: {}: the stage {} gave no output\n", printable(file_), selection.choice.name, form_);
      return Exit::NothingDecided;
    }
    if (reply.input)
      return deliver(invocation, reply.text, reply.input->bytes);
    fmt::print(stderr, "{}: {}: {}\n{}", file_, selection.choice.name, describe(reply.outcome),
               indented(explanation(reply.outcome)));
    return reply.outcome.failed() ? Exit::FailedCheck : Exit::NothingDecided;
  }

private:
  Result<Exit> deliver(const Invocation& invocation, const std::string& text, const std::string& bytes) const {
    if (!output_.empty())
      RAVEL_TRY(write_output(output_, bytes, force_));
    if (invocation.json)
      fmt::print("{}", json_text({{"format", results_format_version}, {"stage", form_}, {"text", text}}));
    else if (output_.empty())
      fmt::print("{}", text);
    return Exit::Success;
  }

  OracleOptions oracles_;
  std::string file_;
  std::string form_;
  std::string output_;
  bool force_ = false;
};

} // namespace

std::unique_ptr<Subcommand> emit_command() { return std::make_unique<Emit>(); }

} // namespace ravel::harness
