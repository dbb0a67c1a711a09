#pragma once

// What lets a maintainer see a failure without Ravel.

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
  /// Of the listing, as Markdown names it.
  std::string language;
  /// Whether a reader has to open it.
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
  /// As in `repro.ll`.
  std::string file_name;
  std::string text;
  /// A shell command for the file's folder, which names its tools without a path. It fails while the bug is there.
  std::string command;
  /// Set if the text holds that command, and can take more comments.
  std::optional<Format> format;
  /// Optional. A command that prints the compiler's wrong output.
  std::string showing_command;
  /// The folders in which those tools lie on this machine. Without any, neither command is run here.
  std::vector<std::string> tool_folders;
  /// The user's own files, such as a plugin, that the commands expect beside the reproducer.
  std::vector<std::string> companions;
  /// Whether `command` is not run here either: it needs a Vulkan driver, or would run code that someone sent.
  bool runs_elsewhere = false;
  /// Why the file is valid, and if that is known, why it is defined. It is prose as in an exhibit.
  std::string validity;
  /// For a case: the settings with which the text is checked as any other file. Left out, the file gets the case in its
  /// comments, and is checked against that.
  std::optional<ir::Settings> launch_settings;
  std::vector<Exhibit> exhibits;
  std::optional<CommandRun> run;
  std::vector<Attachment> attachments;
};

/// The compiler's last output, for a person and as a file, in a check that is nearly the same and passes.
struct Contrast {
  /// As in `LLVM 19.1.7` or `opt=0`.
  std::string change;

  std::string text;
  std::string bytes;
};

/// What a reproducer is to show.
struct Circumstances {
  /// A pass, if the input is not known to fail. The command then makes every check that it can.
  Outcome failure;
  std::vector<Contrast> contrasts;
  /// Whether there is time to run the target, and to gather evidence.
  bool thorough = false;
  /// Whether a file was made of a case, so that its code is safe to run.
  bool from_case = false;
};

} // namespace ravel::oracles
