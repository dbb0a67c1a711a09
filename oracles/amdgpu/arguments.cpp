#include "oracles/amdgpu/arguments.h"

#include "oracles/amdgpu/demands.h"
#include "oracles/amdgpu/options.h"
#include "oracles/reproducing/launch_text.h"
#include "support/text.h"

#include <algorithm>
#include <cstring>

namespace ravel::amdgpu {
namespace {

using llvm_ir::Bytes;
using llvm_ir::Parameter;
using llvm_ir::Signature;

/// Two groups, each with a partly empty last wave in either wave size.
constexpr ir::Launch default_launch{.group_size = {80, 1, 1}, .group_count = {2, 1, 1}};
constexpr uint32_t generated_calls = 8;
constexpr uint32_t default_buffer_words = 16'384;

Result<Signature> choose_kernel(std::span<const Signature> functions, std::string_view wanted) {
  if (wanted.starts_with('@'))
    wanted.remove_prefix(1);
  std::vector<std::string> names;
  for (const Signature& function : functions)
    if (function.amdgpu_kernel)
      names.push_back(function.name);
  if (names.empty())
    return error("the module defines no amdgpu_kernel function");
  if (wanted.empty() && names.size() == 1)
    wanted = names[0];
  if (std::ranges::find(names, wanted) == names.end())
    return error("set kernel= to one of the module's kernels: {}", join(names, ", "));
  return *std::ranges::find(functions, wanted, &Signature::name);
}

Result<ir::Launch> choose_launch(const llvm_ir::LaunchDemands& demands, std::string_view text) {
  RAVEL_LET(launch, text.empty() ? demands.fit(default_launch) : oracles::parse_launch(text));
  RAVEL_TRY(demands.allow(launch));
  return launch;
}

/// Mostly small, since kernels use their arguments as counts and indexes.
Bytes random_bytes(Choices& choices, size_t size, uint32_t unit) {
  const uint64_t mask = choices.pick(std::array<uint64_t, 5>{3, 15, 15, 255, ~uint64_t{0}});
  Bytes bytes(size);
  for (size_t at = 0; at < size; at += unit) {
    const uint64_t value = choices.bits64() & mask;
    std::memcpy(bytes.data() + at, &value, std::min<size_t>({unit, size - at, sizeof value}));
  }
  return bytes;
}

Result<Bytes> make_buffer(std::string_view text, Choices& choices) {
  if (text == "random")
    return random_bytes(choices, size_t{4} * default_buffer_words, 4);
  constexpr std::string_view random = "random(";
  const bool is_random = text.starts_with(random);
  const auto words = oracles::parse_buffer(is_random ? fmt::format("zeros({}", text.substr(random.size())) : text);
  if (!words && !text.starts_with('['))
    return error("'{}' is not [WORD ...], zeros(WORDS) or random(WORDS), with at most {} words", text,
                 oracles::max_buffer_words);
  RAVEL_TRY(words);
  const auto* start = reinterpret_cast<const uint8_t*>(words->data());
  return is_random ? random_bytes(choices, 4 * words->size(), 4) : Bytes(start, start + (4 * words->size()));
}

Result<Bytes> make_argument(const Parameter& parameter, std::string_view text, Choices& choices) {
  if (parameter.kind == Parameter::Kind::Pointer)
    return make_buffer(text, choices);
  Bytes bytes;
  if (text == "random") {
    bytes = random_bytes(choices, parameter.bytes, 8);
  } else {
    RAVEL_LET(value, oracles::parse_integer(text, parameter.bytes));
    for (uint32_t n = 0; n < parameter.bytes; ++n)
      bytes.push_back(static_cast<uint8_t>(value >> (8 * n)));
  }
  if (parameter.type == "i1")
    bytes[0] &= 1;
  return bytes;
}

std::string dimensions(const ir::Dimensions& sizes) { return fmt::format("{}x{}x{}", sizes[0], sizes[1], sizes[2]); }

/// `random#N` stands for what the Nth generated call has there.
std::pair<std::string_view, std::optional<uint64_t>> split_seed(std::string_view text) {
  const size_t mark = text.find('#');
  const auto seed = mark == std::string_view::npos ? std::nullopt : parse_unsigned(text.substr(mark + 1));
  return {seed ? text.substr(0, mark) : text, seed};
}

} // namespace

Result<Calls> make_calls(const oracles::Artifact& module, std::span<const Signature> functions,
                         const oracles::Settings& settings) {
  RAVEL_LET(signature, choose_kernel(functions, settings.at("kernel")));
  const auto demands = read_demands(module, signature.name);
  if (!demands)
    return error("{}", demands.error().message);
  RAVEL_TRY(demands->allow(settings.at("cpu")));
  RAVEL_LET(launch, choose_launch(demands->launch, settings.at("launch")));
  const Options options = read_options(settings, false);
  if (options.chip)
    launch.wave_size = demands->wave_size(*options.chip, options.codegen.target.features);
  const std::vector<Parameter>& parameters = signature.parameters;
  std::vector<std::string> texts = oracles::list_items(settings.at("args"));
  if (texts.empty())
    texts.resize(parameters.size(), "random");
  if (texts.size() != parameters.size())
    return error("args= has {} values, and @{} has {} parameters", texts.size(), signature.name, parameters.size());

  const auto varies = [](const std::string& text) { return text.starts_with("random") && !text.contains('#'); };
  Calls made{.signature = signature};
  for (uint32_t round = 0; round < (std::ranges::any_of(texts, varies) ? generated_calls : 1); ++round) {
    llvm_ir::KernelCall call{
        .name = signature.name, .launch = launch, .permutes_span_wave = options.chip && options.chip->generation == 9};
    std::vector<std::string> repeated = texts;
    for (size_t n = 0; n < parameters.size(); ++n) {
      const auto [text, seed] = split_seed(texts[n]);
      Choices choices(hash_combine(seed.value_or(round), n));
      auto bytes = make_argument(parameters[n], text, choices);
      if (!bytes)
        return error("args=, for {} {}: {}", parameters[n].type, parameters[n].name, bytes.error().message);
      if (varies(texts[n]) && parameters[n].kind == Parameter::Kind::Integer && bytes->size() <= 8) {
        uint64_t value = 0;
        std::memcpy(&value, bytes->data(), bytes->size());
        repeated[n] = std::to_string(value);
      } else if (varies(texts[n])) {
        repeated[n] += fmt::format("#{}", round);
      }
      call.arguments.push_back(*std::move(bytes));
    }
    made.calls.push_back({std::move(call), fmt::format("launch={}/{},args={}", dimensions(launch.group_size),
                                                       dimensions(launch.group_count), join(repeated, ","))});
  }
  return made;
}

} // namespace ravel::amdgpu
