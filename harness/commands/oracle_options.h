#pragma once

#include "harness/campaign/ledger.h"
#include "harness/campaign/opened.h"
#include "harness/commands/command.h"
#include "harness/findings/known_on_builds.h"

namespace ravel::harness {

constexpr const char* target_option = "--target";

/// The options of every command that runs oracles: which, on what tools, and in what workers.
class OracleOptions {
public:
  /// Returns the options in `own`, followed by this class's.
  std::vector<Option> after(std::vector<Option> own);
  /// The option `--fuzzer`, for the commands that take a fuzzer's input.
  Option fuzzer_option();

  Result<oracles::Tools> tools(Registry registry) const;
  Result<PoolOptions> pool() const;
  /// Whether the user named any oracle, or a file that describes one.
  bool named() const { return !oracles_.empty() || !target_files_.empty(); }
  /// Whether the user named an oracle with `--oracle`, which overrules a file's own choice.
  bool overrules() const { return !oracles_.empty(); }
  /// Whether a selected oracle must be present. To name a build is to ask for the oracle that always uses it.
  bool asks_for(std::string_view oracle) const;
  /// Whether a run that lacks this oracle cannot be green: it was asked for, or is broken.
  bool needs(const Missing& oracle) const { return oracle.broken || asks_for(oracle.name); }
  /// The oracles that the user named, or else those of the target files, or else all.
  Result<std::vector<Selection>> selections(Registry registry) const;
  /// The oracles for a file that may name one itself. They are those that the user named, or else the file's own. If
  /// the user named the file's oracle, the user's settings are laid over the file's.
  Result<std::vector<Selection>> selections(Registry registry, const std::optional<ir::OracleChoice>& from_file) const;

private:
  std::vector<std::string> oracles_;
  /// The command line reads these files before it runs a command.
  std::vector<std::string> target_files_;
  /// The values of `--tool`, each of which is `NAME=PATH`.
  std::vector<std::string> tools_;
  /// The paths from the options that common tools have of their own, such as `--llvm`, by the tool's name.
  std::map<std::string, std::string> common_tools_;
  std::string fuzzer_;
  std::optional<uint64_t> jobs_;
  std::string timeout_ = "10s";
  std::optional<uint64_t> memory_;
};

/// The options that decide which failures are known, and which are regressions.
class TriageOptions {
public:
  std::vector<Option> after(std::vector<Option> own);

  Result<triage::KnownList> known_issues() const;
  /// Prints a line on standard error for each of the user's own entries that can claim nothing, since it is misspelt or
  /// its replay has raised a doubt.
  void report_inert_issues(Workers& workers, KnownOnBuilds& known) const;
  /// The words of a command line that selects the same lists of known issues.
  std::vector<std::string> list_options() const;
  Result<std::optional<oracles::Tools>> baseline(const oracles::Tools& tools, Registry registry) const;

private:
  std::vector<std::string> known_;
  bool no_known_ = false;
  std::string against_;
};

/// Reads a time such as `90s`, `5m` or `2h`. A bare number counts seconds.
Result<double> parse_duration(std::string_view option, std::string_view text);

/// Reads `I/N`.
Result<Shard> parse_shard(std::string_view text);

/// Prints a line on standard error for each missing oracle.
void report_missing(std::span<const Missing> missing);

} // namespace ravel::harness
