#pragma once

#include "oracles/llvm/toolchain/toolchain.h"

namespace ravel::opencl {

/// What Clang is given.
struct Unit {
  std::string text;
  /// Whether the text is OpenCL C. Otherwise it is LLVM IR.
  bool is_source = true;

  /// The source, with the built-in functions that it needs put before it. Clang's messages use `name`, and the source's
  /// own line numbers.
  static Unit of_source(std::string_view source, std::string name);
};

/// One Clang program.
class Clang {
public:
  enum class Output : uint8_t {
    /// The front end's IR, before any pass.
    Unoptimized,
    /// The IR that the backend is given.
    Optimized,
    Assembly,
    Object,

  };

  /// Clang is started through the toolchain, which need not be of the same release.
  Clang(llvm_ir::Toolchain toolchain, Path program) : toolchain_(std::move(toolchain)), program_(std::move(program)) {}

  const Path& program() const { return program_; }
  /// The version number, as in `22.1.8`.
  Result<std::string> release_number() const;

  /// Runs Clang, which must succeed.
  oracles::OrOutcome<Finished> run(const Unit& unit, std::vector<std::string> options, Output output) const;
  oracles::OrOutcome<std::string> compile(const Unit& unit, std::vector<std::string> options, Output output) const;

private:
  llvm_ir::Toolchain toolchain_;
  Path program_;
};

/// The options that ask for an output.
std::vector<std::string> words_for(Clang::Output output);
/// Whether a failure of `run` is an ordinary error about the input.
bool is_rejection(const oracles::Outcome& failure);

/// The Clangs on this machine, apart from `own`: those of the linked LLVM, of `scripts/get` and of the system.
std::vector<Path> other_clangs(const Path& own, const std::string& optional_targets);

} // namespace ravel::opencl
