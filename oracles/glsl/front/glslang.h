#pragma once

#include "oracles/glsl/front/warm_glslang.h"
#include "oracles/oracle.h"

#include <deque>

namespace ravel::glsl {

enum class Author : uint8_t { Ravel, User };

/// One build of glslang, which runs as a program of its own.
class Glslang {
public:
  static oracles::ToolSpec tool_spec();
  /// The build that the user names, or else the one from `scripts/get`, or else the first in PATH.
  static oracles::OrUnavailable<std::unique_ptr<Glslang>> open(const oracles::Tools& tools);

  Glslang(Path program, std::string number) : program_(std::move(program)), number_(std::move(number)) {}

  const Path& program() const { return program_; }
  /// The project and its version, as in `glslang 16.6.0`.
  std::string version() const { return "glslang " + number_; }
  CodeFiles code() const;
  /// The command that compiles to SPIR-V 1.N, without its files. The source is a compute shader unless it has
  /// `#pragma shader_stage(vertex)` or `(fragment)`.
  std::vector<std::string> command(uint32_t minor_version, std::string_view source = {}) const;

  /// Compiles a source to a module, which nothing optimizes or validates. If glslang refuses the source, the outcome is
  /// a crash for which `bad_input` is set, and whose detail calls the file `shader_name`.
  oracles::OrOutcome<std::string> compile(const std::string& source, uint32_t minor_version, Author author);

  static constexpr const char* shader_name = "shader.comp";

private:
  struct Compiled {
    std::string source;
    uint32_t minor_version;
    oracles::OrOutcome<std::string> module;
    bool was_warm;
  };

  oracles::OrOutcome<std::string> compile_afresh(const std::string& source, uint32_t minor_version) const;

  Path program_;
  std::string number_;
  /// A paused glslang for each minor version of SPIR-V.
  std::map<uint32_t, WarmGlslang> warm_;
  /// The recent compilations, the latest first. They are kept because the search for a blame compiles the same source
  /// again.
  std::deque<Compiled> recent_;
};

/// The N of the setting `spirv=1.N`.
uint32_t chosen_minor_version(const oracles::Settings& settings);

} // namespace ravel::glsl
