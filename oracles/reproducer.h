#pragma once

// A reproducer lets a maintainer see a failure without Ravel.

#include "oracles/input_file.h"
#include "oracles/outcome.h"

namespace ravel::oracles {

/// A file in the target's own language, with the settings that check it as a user's file.
struct Standalone {
  InputFile file;
  ir::Settings settings;
};

/// A piece of evidence, which is one section of a report.
struct Exhibit {
  std::string title;
  /// Plain text. What stands between backticks is code.
  std::string prose;
  std::string listing;
  /// The language of the listing, as Markdown names it.
  std::string language;
  /// Whether the section starts collapsed, so that a reader has to open it.
  bool folded = false;
};

/// How a reproducer's command ended on the build that fails.
struct CommandRun {
  bool failed = false;
  std::string output;
};

/// Another file of a finding's folder, such as a host program.
struct Attachment {
  std::string file_name;
  std::string text;
};

struct Reproducer {
  /// The name of the reproducer's file, as in `repro.ll`.
  std::string file_name;
  std::string text;
  /// A shell command to run in the file's folder. It names its tools without a path, and fails while the bug is there.
  std::string command;
  /// The text's format. It is set only if the text holds that command, and more comments can be added to it.
  std::optional<Format> format;
  /// Optional. A command that prints the compiler's wrong output.
  std::string showing_command;
  /// The folders in which those tools lie on this machine. Without any, neither command is run here.
  std::vector<std::string> tool_folders;
  /// The user's own files, such as a plugin, that the commands expect beside the reproducer.
  std::vector<std::string> companions;
  /// Whether `command` must not be run here, because it needs a Vulkan driver or would run code that someone sent.
  bool runs_elsewhere = false;
  /// Why the file is valid, and if that is known, why it is defined. It is plain text, like an exhibit's `prose`.
  std::string validity;
  /// For the reproducer of a case: the settings with which its text is checked like any user's file. If they are left
  /// out, the case is embedded in the file's comments, and the file is checked against that case.
  std::optional<ir::Settings> launch_settings;
  std::vector<Exhibit> exhibits;
  std::optional<CommandRun> run;
  std::vector<Attachment> attachments;
};

/// The compiler's final output, as text and as a file, from a check that is nearly the same as the failing one but
/// passes.
struct Contrast {
  /// What differs from the failing check, as in `LLVM 19.1.7` or `opt=0`.
  std::string change;

  std::string text;
  std::string bytes;
};

/// What a reproducer is to show.
struct Circumstances {
  /// The failure to show. It is a pass if the input is not known to fail, and the command then makes every check that
  /// it can.
  Outcome failure;
  std::vector<Contrast> contrasts;
  /// Whether there is time to run the target, and to gather evidence.
  bool thorough = false;
  /// Whether the file was made from a case, so that its code is safe to run.
  bool from_case = false;
};

} // namespace ravel::oracles
