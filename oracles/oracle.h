#pragma once

#include "ir/interpreter.h"
#include "ir/limits.h"
#include "oracles/plan.h"
#include "oracles/release.h"
#include "oracles/settings.h"
#include "oracles/tools.h"
#include "oracles/unavailable.h"
#include "support/identity.h"

namespace ravel::oracles {

/// What an oracle checks: a valid case with its reference run, or a file in another format.
struct Input {
  Format format = Format::Case;
  /// The case and its reference run are set only if the format is `Case`.
  ir::Case subject;
  ir::Run reference;
  /// The contents of a file in any other format.
  std::string bytes;
  /// What messages call the input.
  std::string name;

  /// Fails if a lane does not finish. The case must be verified.
  static Result<Input> from_case(ir::Case subject);
  static Input from_bytes(Format format, std::string bytes, std::string name);
  static Result<Input> from_file(const InputFile& file);
  InputFile file() const;
  ArtifactPtr artifact() const;
};

/// Gives a changed copy of an artifact, or null if there is nothing to change.
using Edit = std::function<ArtifactPtr(const Artifact&)>;

/// A change to what one pass or stage is given, each time that it runs.
struct PassEdit {
  std::string pass;
  Edit before;
  /// Optional. It undoes, in the pass's output, what `before` did.
  Edit after;
};

struct Request {
  Input input;
  /// These are valid for the oracle, and by the time that it sees them every one of its settings is present.
  Settings settings;
  /// If set, the execution tells it what it does, a line at a time, for `ravel run --trace`.
  std::function<void(std::string_view)> log;
  /// `make_plan` applies each to the stages of its name. An oracle that runs the pass within a stage does so itself.
  std::vector<PassEdit> edits;
};

/// What the generator should make for an oracle.
enum class Source : uint8_t {
  /// A case with any graph.
  Graph,
  /// A case whose declarations obey SPIR-V's structured rules.
  Declared,
  /// Such a case with one edge or declaration moved.
  NearlyDeclared,
  /// A bytecode file, valid or nearly so.
  Bytecode,
};

/// One system under test, opened in a worker process. It may crash, hang or leak: the harness contains that.
class Oracle {
public:
  virtual ~Oracle() = default;

  /// Names the build, as in `LLVM 22.1.8`.
  virtual std::string version() const = 0;
  virtual Release release() const { return {}; }
  /// The programs and libraries of the system under test, whose contents tell one build from another.
  virtual CodeFiles code() const { return own_code(); }
  /// Refuses a setting's value that this build lacks, such as a chip or a pass. Such a value is never drawn, is bad
  /// input if the user named it, and otherwise makes a check a skip. It is asked often, so it should remember.
  virtual Result<> offers(const std::string& /*key*/, const std::string& /*value*/) const { return {}; }
  /// Draws the settings that depend on one another, and returns them with the given ones. The
  /// harness then draws the remaining choices by their weights.
  virtual Settings draw(Choices& /*choices*/, Settings given) const { return given; }
  virtual Source source(const Settings& /*settings*/) const { return Source::Graph; }
  /// A case beyond these is skipped before `plan` sees it.
  virtual ir::Limits limits(const Settings& /*settings*/) const { return {}; }
  /// Refuses a user's file that does not parse, or text settings that make no sense: bad input, not a verdict.
  virtual Result<> admit(const Request& /*request*/) { return {}; }
  /// Lists the stages of a check. It must be cheap, and run none of the target's code.
  virtual OrOutcome<Plan> plan(const Request& request) = 0;

  /// How many requests are worth screening together. More than 1 where starting a tool costs more than a case.
  virtual size_t batch_size() const { return 1; }
  /// Checks a batch at once, and says which requests passed. Each of the others is then checked alone, by its plan.
  /// Wrap the target's share of the work in an `Activity`, so that its time is counted.
  virtual std::vector<bool> screen(std::span<const Request* const> batch) {
    return std::vector<bool>(batch.size(), false);
  }
};

/// Refuses the first of the settings that the oracle's build lacks.
Result<> offers_all(const Oracle& oracle, const Settings& settings);
/// Draws every choice that is left out, by its weights, from the values that the oracle's build has.
Settings draw_choices(Choices& choices, Settings given, const Oracle& oracle, std::span<const SettingSpec> specs);

/// The smallest change to a check that avoids one bug. docs/known-issues.md says what it is evidence of.
struct Cure {
  std::string name;
  /// Optional. Rewrites the case, and says whether there was anything to rewrite.
  bool (*rewrite)(ir::Case&) = nullptr;
  /// Optional, and left out if it names no pass.
  PassEdit edit;
  /// Optional. Changes the settings, if the oracle's output shows the signs of the bug, and says whether it did.
  bool (*adjust)(Oracle&, Request&) = nullptr;
};

/// Another oracle whose verdict on a finding says where the fault lies.
struct SecondOpinion {
  /// The checks to make. Each also takes those of the finding's settings that its oracle has.
  std::vector<ir::OracleChoice> choices;
  /// The heading of the report's section, and what it concludes if any of them fails, or else if one passes.
  std::string title;
  std::string if_fails;
  std::string if_passes;
};

/// The settings that a user's file asks for.
struct FileSettings {
  Settings settings;
  /// Describes them for a message, as in `its RUN line's passes, gvn`.
  std::string in_words;
  /// Whether the check with these takes the place of the one with the usual settings. Otherwise it comes before it.
  bool replaces_usual = false;
};

struct FormInfo;
struct Plugin;

/// What is known of an oracle without opening it. Its library defines `OracleInfo NAME_oracle()` in this namespace.
struct OracleInfo {
  std::string name;
  /// The system under test, in a few words.
  std::string summary;
  /// What a report's title calls that part of its project, if the blame does not say enough.
  std::string component;
  /// What a title calls a yield. Most oracles lower it before their target sees it.
  std::string yield_words = "a state machine in a loop";
  std::vector<SettingSpec> settings;
  /// The formats that it checks besides cases.
  std::vector<Format> formats;
  /// The formats that it checks only when the user, or a reproducer's note, has chosen this oracle.
  std::vector<Format> formats_if_chosen;
  std::function<OrUnavailable<std::unique_ptr<Oracle>>(const Tools&)> open;
  /// Its share of a timed campaign, against the other oracles'. Shares follow how many distinct causes each has met.
  uint32_t time_share = 3;
  /// The largest size that a campaign draws for it. Real compilers take quadratic time or worse, so larger cases meet
  /// about half as many causes in a minute.
  uint32_t most_drawn_blocks = 64;
  /// Says why a user's file in one of its formats is not for this oracle at all. It is asked only about a file that the
  /// oracle could not take. Left out, the oracle applies to every such file.
  Result<> (*applies)(const Input& file) = nullptr;
  /// The cures that known issues may name for it.
  std::vector<Cure> cures;
  /// Whether a wrong result may come of a race, so that a check can pass by chance.
  bool may_race = false;
  /// Whether its reproducers of wrong code have a use for the right code of other releases and settings.
  bool shows_contrasts = false;
  /// The builds that a user may name for it.
  std::vector<ToolSpec> tools;
  std::optional<SecondOpinion> second_opinion;
  /// Optional. The checks that try a case which fails here from source code instead, the likeliest first. It is given
  /// the settings of the failure.
  std::vector<ir::OracleChoice> (*from_source)(const Settings& settings) = nullptr;
  /// The forms for `ravel emit --as` that it makes for its own cases, and those that it makes for any other case too.
  std::vector<std::string> emits;
  std::vector<std::string> emits_by_default;
  /// Optional. Reads a file's own settings, for one check each, unless the chosen ones overrule them. The error says
  /// why they are not taken.
  Result<std::vector<FileSettings>> (*settings_in_file)(const InputFile& file, const Settings& chosen) = nullptr;
  /// Optional. A language that it lends to the chains of commands in users' target files.
  std::shared_ptr<const FormInfo> form;
  /// Optional. Gives the same oracle with a plugin's passes among its own.
  OracleInfo (*with_plugins)(const std::vector<Plugin>& plugins) = nullptr;
  /// The user's files that describe it, or its plugins.
  std::vector<std::string> target_files;
};

using Registry = std::span<const OracleInfo>;

/// The common tools, then those that only the oracles declare.
std::vector<ToolSpec> all_tools(Registry registry);

/// The oracle of that name, or an error that lists the names.
Result<const OracleInfo*> find_oracle(Registry registry, std::string_view name);

} // namespace ravel::oracles
