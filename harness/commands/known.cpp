#include "harness/commands/loaded.h"
#include "harness/findings/dossier.h"
#include "harness/findings/known_entry.h"
#include "harness/json.h"

namespace ravel::harness {
namespace {

class Known final : public Subcommand {
public:
  std::string name() const override { return "known"; }
  std::string summary() const override { return "With 'add FINDING', write a finding into your list of known issues"; }

  std::vector<Option> options() override {
    return {{"action", "add", "What to do", &action_},
            {"findings", "FINDING", "A finding's folder", &findings_},
            {"--to", "FILE", "The list (default: known-issues.toml)", &list_}};
  }

  Result<Exit> run(const Invocation& invocation) override {
    if (action_ != "add")
      return error("'{}' is not an action of 'ravel known'; there is add", action_);
    Json added = Json::array();
    for (const std::string& folder : findings_) {
      RAVEL_LET(finding, read_finding(folder));
      if (!finding.known_issue.empty()) {
        fmt::print(stderr, "{} is left out: it is the known issue {}\n", finding.id, finding.known_issue);
        continue;
      }
      if (finding.selection.choice.name == user_predicate_name)
        return error("{}: it was reduced with --test, and a known issue needs an oracle to replay it", folder);
      RAVEL_LET(loaded, load(folder));
      if (!loaded.subject)
        return error("{}: a known issue needs a case as its reproducer, and this finding has only {}", folder,
                     finding.reduced_file);
      RAVEL_LET(fresh, add_known_issue(list_, finding, *loaded.subject));
      if (fresh)
        added.push_back(finding.id);
      if (!invocation.json)
        fmt::print("{} {} {}\n", finding.id, fresh ? "is now in" : "was already in", list_);
    }
    if (invocation.json)
      fmt::print("{}", json_text({{"format", results_format_version}, {"added", added}}));
    return Exit::Success;
  }

private:
  std::string action_;
  std::vector<std::string> findings_;
  std::string list_ = "known-issues.toml";
};

} // namespace

std::unique_ptr<Subcommand> known_command() { return std::make_unique<Known>(); }

} // namespace ravel::harness
