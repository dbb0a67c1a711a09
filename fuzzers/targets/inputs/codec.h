#pragma once

#include "fuzzers/generators/generate.h"
#include "oracles/oracle.h"

namespace ravel::fuzzers {

// An engine gives an input only 25 s, so a target takes no input that exceeds these limits.
constexpr size_t max_input_bytes = 65'536;
constexpr uint32_t max_input_blocks = 128;
constexpr uint32_t max_input_lanes = 256;
/// The most steps, summed over all lanes.
constexpr uint64_t max_input_steps = 400'000;

/// What a fuzzer's bytes mean to a differential target. Bytes that parse as a case are that case. Any others are the
/// generator's choices, settings first. The meaning does not depend on the known issues.
class Codec {
public:
  /// Both arguments must outlive the codec.
  Codec(const oracles::Oracle& oracle, const oracles::OracleInfo& info) : oracle_(oracle), info_(info) {}

  /// Turns bytes into a request, whose case has an `oracle` line. A case that has no line for this oracle draws its
  /// settings from its text.
  ///
  /// It is an error if a case is beyond the limits, does not finish, or has a setting that a campaign could not draw:
  /// a mutated pass list could otherwise name a pass that writes files, or one that crashes on purpose.
  Result<oracles::Request> decode(std::string_view bytes) const;

  /// These two return the text of a case with its settings. That may be larger than an engine allows.
  std::string mutate(std::string_view bytes, Choices& choices) const;
  std::string crossover(std::string_view host, std::string_view donor, Choices& choices) const;
  /// The text of a case with one part removed, or else the same bytes.
  std::string trim(std::string_view bytes, Choices& choices) const;

private:
  GeneratorOptions options(const ir::Settings& settings) const;
  ir::Case generate(Choices& choices) const;
  ir::Case with_settings(ir::Case subject, ir::Settings settings) const;
  Result<> check_drawable(const ir::OracleChoice& choice) const;

  const oracles::Oracle& oracle_;
  const oracles::OracleInfo& info_;
};

/// What a fuzzer's bytes mean to the bytecode target: a file, in binary or as text, or else the generator's choices.
std::string decode_bytecode(std::string_view bytes);

} // namespace ravel::fuzzers
