#pragma once

// A form is a language in which Ravel can write a case, and judge what a tool makes of it. It lets a chain of commands
// be an oracle without any code of its own.

#include "oracles/oracle.h"

namespace ravel::oracles {

/// The commands of the tools under test, as lines of a reproducer's script.
struct ToolScript {
  /// The lines read the subject's `script_input`. If their output is in the form's language, they write it to the
  /// subject's `script_output`.
  std::vector<std::string> lines;
  /// What the lines write to `script_output`, if they write it. The text is empty if it is not known.
  std::optional<std::string> output;
  /// Comments that the lines read from the reproducer's own file.
  std::string comments;
  /// Optional. Lines that print what the first tool writes.
  std::vector<std::string> showing;
  std::vector<std::string> tool_folders;
  /// Whether the lines name files of the user's that a reproducer does not hold, so that it cannot be run here.
  bool needs_own_files = false;
};

/// One request's program in a form. It may refer to the form and the request.
struct Subject {
  /// Ravel's own stages, from the request's input to the program. There may be none.
  std::vector<Stage> stages;
  /// Makes an artifact of a file that a tool has written in this form.
  ArtifactPtr (*read)(std::string bytes) = nullptr;
  /// `verify` says whether such an artifact is valid, and `evaluate` whether a valid one does what the request's
  /// program does.
  Judge verify;
  Judge evaluate;
  /// What the form's own placeholders stand for in a command.
  std::map<std::string, std::string> placeholders;
  std::string script_input;
  std::string script_output;
  /// These mean the same as the members of a `Plan`.
  decltype(Plan::leaner) leaner;
  decltype(Plan::vet) vet;
  std::function<OrOutcome<Reproducer>(const ToolScript&, const Circumstances&)> reproducer;
};

/// A form, opened in a worker. Its methods are those of an `Oracle`.
class Form {
public:
  virtual ~Form() = default;
  virtual Source source(const Settings& settings) const = 0;
  virtual ir::Limits limits(const Settings& settings) const = 0;
  virtual Result<> admit(const Request& request) const = 0;
  virtual OrOutcome<Subject> subject(const Request& request) const = 0;
};

struct FormInfo {
  /// The name by which the key `takes` of a target file chooses this form.
  std::string name;
  /// The format that a tool is given, and the formats of users' files that can be converted to it.
  Format format = Format::Other;
  std::vector<Format> file_formats;
  std::vector<SettingSpec> settings;
  std::vector<std::string> placeholders;
  /// The rewrites that keep a case's meaning in this form.
  std::vector<Cure> cures;
  std::unique_ptr<Form> (*open)() = nullptr;
};

} // namespace ravel::oracles
