#pragma once

#include "support/files.h"
#include "support/paused_tool.h"

namespace ravel::glsl {

/// A glslang that is paused once it has built its tables of built-in symbols, which takes far longer than compiling a
/// shader does.
///
/// It builds them once it has read its files and their `#version`. So it is given a file that only includes its
/// standard input, and is paused as it opens that. It is used only if it then gives the very module of an ordinary run.
class WarmGlslang {
public:
  /// `words` is the command of an ordinary run, without its files.
  explicit WarmGlslang(std::vector<std::string> words) : words_(std::move(words)) {}

  /// Records what an ordinary run made of a source. The paused glslang is started only after this, so a single check
  /// pays nothing for it.
  void learn(const std::string& source, const std::string& module);
  /// Compiles a source, which must not use `#include`. The result is absent if the source must be compiled in the
  /// ordinary way, as after any failure.
  std::optional<std::string> compile(const std::string& source);

private:
  bool start();
  std::optional<std::string> run(const std::string& source);

  std::vector<std::string> words_;
  std::string sample_source_;
  std::string sample_module_;
  bool refused_ = false;
  std::optional<TemporaryFolder> folder_;
  Command command_;
  std::unique_ptr<PausedTool> tool_;
};

} // namespace ravel::glsl
