#pragma once

#include "harness/workers/job.h"

#include <variant>

namespace ravel::harness {

enum class Exit : uint8_t {
  Success = 0,
  FailedCheck = 1,
  BadInput = 2,
  NothingDecided = 3,
  /// What `git bisect run` takes to mean that a build cannot be tested.
  BisectSkip = 125,
  Interrupted = 130,
};

/// A flag, an option, or without dashes a positional argument. A configuration file can set any that has dashes.
struct Option {
  std::string name;
  /// The name of the option's value in the help text, as in `FILE`.
  std::string value_name;
  std::string help;
  std::variant<bool*, std::string*, std::vector<std::string>*, std::optional<uint64_t>*> target;
  /// Whether a positional argument may be left out.
  bool optional = false;
};

/// What every command is given.
struct Invocation {
  Registry registry;
  /// The program's name as the user typed it, for use in the commands that are printed.
  std::string program;
  bool json = false;
};

/// One subcommand. Its options point to its own members.
class Subcommand {
public:
  virtual ~Subcommand() = default;
  virtual std::string name() const = 0;
  virtual std::string summary() const = 0;
  virtual std::vector<Option> options() = 0;
  virtual Result<Exit> run(const Invocation& invocation) = 0;
  /// This is called once an error has been printed. If the error is in the command line, only some options may have
  /// been set. Returns the exit status.
  virtual Exit give_up(const Error& /*reason*/) { return Exit::BadInput; }
};

// The subcommands, each of which has a file of its own.
std::unique_ptr<Subcommand> fuzz_command();
std::unique_ptr<Subcommand> check_command();
std::unique_ptr<Subcommand> reduce_command();
std::unique_ptr<Subcommand> conform_command();
std::unique_ptr<Subcommand> report_command();
std::unique_ptr<Subcommand> known_command();
std::unique_ptr<Subcommand> gen_command();
std::unique_ptr<Subcommand> run_case_command();
std::unique_ptr<Subcommand> emit_command();
std::unique_ptr<Subcommand> validate_command();
std::unique_ptr<Subcommand> oracles_command();

} // namespace ravel::harness
