#include "oracles/amdgpu/arguments.h"

#include "oracles/amdgpu/demands.h"
#include "oracles/amdgpu/launches.h"
#include "oracles/amdgpu/options.h"
#include "oracles/llvm/completion/plan.h"
#include "oracles/reproducing/launch_text.h"
#include "support/text.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace ravel::amdgpu {
namespace {

using llvm_ir::Bytes;
using llvm_ir::Parameter;
using llvm_ir::Signature;

/// The size of a buffer that is given as `random#N`.
constexpr uint32_t numbered_buffer_words = 16'384;
/// The search starts with small buffers, since each call fills and compares them whole.
constexpr uint32_t usual_buffer_bytes = 4096;
constexpr uint32_t max_buffer_bytes = 1 << 22;
constexpr uint32_t local_address_space = 3;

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

Result<std::vector<ir::Launch>> choose_launches(const llvm_ir::Outline& outline, const llvm_ir::LaunchDemands& demands,
                                                std::string_view text) {
  if (auto suitable = text.empty() ? suitable_launches(outline, demands) : std::vector<ir::Launch>(); !suitable.empty())
    return suitable;
  RAVEL_LET(launch, text.empty() ? demands.fit({}) : oracles::parse_launch(text));
  RAVEL_TRY(demands.allow(launch));
  return std::vector{launch};
}

/// The numbers are mostly small, since kernels use their arguments as counts and indexes.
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
    return random_bytes(choices, size_t{4} * numbered_buffer_words, 4);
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

/// Brings a value to the parameter's size. An integer keeps only the bits that its type has.
Bytes fitted(const Parameter& parameter, Bytes bytes) {
  bytes.resize(parameter.bytes);
  if (parameter.kind == Parameter::Kind::Integer)
    if (const uint64_t bits = parse_unsigned(parameter.type.substr(1)).value_or(8) % 8; bits != 0)
      bytes.back() &= (1U << bits) - 1;
  return bytes;
}

Result<Bytes> make_argument(const Parameter& parameter, std::string_view text, Choices& choices) {
  const bool is_buffer = parameter.kind == Parameter::Kind::Pointer;
  if (search::is_value_text(text)) {
    RAVEL_LET(value, search::parse_value(text, oracles::max_buffer_words));
    if (!is_buffer && value.size != (parameter.bytes + 3) / 4 * 4)
      return error("'{}' has another size than its {} bytes", text, parameter.bytes);
    return is_buffer ? value.bytes() : fitted(parameter, value.bytes());
  }
  if (is_buffer)
    return make_buffer(text, choices);
  Bytes bytes;
  if (text == "random") {
    bytes = random_bytes(choices, parameter.bytes, 8);
  } else {
    RAVEL_LET(value, oracles::parse_integer(text, parameter.bytes));
    for (uint32_t n = 0; n < parameter.bytes; ++n)
      bytes.push_back(static_cast<uint8_t>(value >> (8 * n)));
  }
  return fitted(parameter, std::move(bytes));
}

/// What the elements of a type such as `<4 x float>` or `[64 x i16]` are.
search::Scalar scalar_of(const Parameter& parameter) {
  std::string_view type = parameter.type;
  type = type.substr(0, type.find_first_of(">]"));
  type.remove_prefix(type.rfind(' ') + 1);
  if (type == "half" || type == "float" || type == "double")
    return {static_cast<uint8_t>(type == "half" ? 2 : type == "float" ? 4 : 8), true};
  const uint64_t bits = type == "bfloat" ? 16 : parse_unsigned(type.substr(1)).value_or(32);
  return {static_cast<uint8_t>(std::bit_ceil(std::clamp<uint64_t>((bits + 7) / 8, 1, 8)))};
}

/// `random` leaves everything to the search, and `random(WORDS)` leaves it everything but the buffer's size.
Result<search::Slot> make_slot(const Parameter& parameter, std::string_view text, uint64_t promised_bytes) {
  Choices unused(0);
  const bool is_sized = text != "random";
  RAVEL_LET(sample, is_sized ? make_argument(parameter, text, unused) : Bytes());
  if (parameter.kind != Parameter::Kind::Pointer)
    return search::Slot{.shape = {{scalar_of(parameter)}, parameter.bytes}};
  // A buffer in LDS does not grow, since a group has only 64 KiB there.
  const bool grows = !is_sized && parameter.address_space != local_address_space;
  const uint32_t usual = grows
                             ? (std::clamp<uint64_t>(promised_bytes, usual_buffer_bytes, max_buffer_bytes) + 3) / 4 * 4
                             : usual_buffer_bytes;
  return search::Slot{.shape = {.size = is_sized ? static_cast<uint32_t>(sample.size()) : usual},
                      .is_buffer = true,
                      .learns_layout = true,
                      .max_size = grows ? max_buffer_bytes : 0};
}

std::string argument_text(const Parameter& parameter, const search::Value& value, const Bytes& bytes) {
  if (parameter.kind == Parameter::Kind::Pointer || bytes.size() > 8)
    return search::value_text(value);
  uint64_t number = 0;
  std::memcpy(&number, bytes.data(), bytes.size());
  return parameter.kind == Parameter::Kind::Integer ? std::to_string(number) : fmt::format("{:#x}", number);
}

std::string dimensions(const ir::Dimensions& sizes) { return fmt::format("{}x{}x{}", sizes[0], sizes[1], sizes[2]); }

/// Splits the N from `random#N`, which asks for no search, but for the Nth of a fixed series of values.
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
  const auto original = llvm_ir::outline_kernel(module, signature.name);
  if (!original)
    return error("{}", original.error().message);
  RAVEL_LET(launches, choose_launches(original->outline, demands->launch, settings.at("launch")));
  const Options options = read_options(settings, false);
  for (ir::Launch& launch : launches)
    launch.wave_size = options.chip ? demands->wave_size(*options.chip, options.codegen.target.features) : 0;
  const std::vector<Parameter>& parameters = signature.parameters;
  std::vector<std::string> texts = oracles::list_items(settings.at("args"));
  if (texts.empty())
    texts.resize(parameters.size(), "random");
  if (texts.size() != parameters.size())
    return error("args= has {} values, and @{} has {} parameters", texts.size(), signature.name, parameters.size());

  Calls made{.signature = signature, .launches = std::move(launches), .texts = texts};
  made.common.call = {.name = signature.name, .permutes_span_wave = options.chip && options.chip->generation == 9};
  made.common.settings = llvm_ir::completion_prefix(settings);
  for (size_t n = 0; n < parameters.size(); ++n) {
    const auto refused = [&](const Error& problem) {
      return error("args=, for {} {}: {}", parameters[n].type, parameters[n].name, problem.message);
    };
    const auto [text, seed] = split_seed(texts[n]);
    if (text.starts_with("random") && !seed) {
      auto slot = make_slot(parameters[n], text, original->promised_bytes);
      if (!slot)
        return refused(slot.error());
      made.slots.push_back(*std::move(slot));
      made.common.call.arguments.emplace_back();
      continue;
    }
    Choices choices(hash_combine(seed.value_or(0), n));
    auto bytes = make_argument(parameters[n], search::is_value_text(text) ? texts[n] : text, choices);
    if (!bytes)
      return refused(bytes.error());
    made.slots.push_back({.is_given = true});
    made.common.call.arguments.push_back(*std::move(bytes));
  }
  return made;
}

Call make_call(const Calls& calls, const ir::Launch& launch, const search::Input& input) {
  Call made = calls.common;
  made.call.launch = launch;
  std::vector<std::string> texts = calls.texts;
  for (size_t n = 0; n < texts.size(); ++n) {
    if (calls.slots[n].is_given)
      continue;
    const Parameter& parameter = calls.signature.parameters[n];
    Bytes& bytes = made.call.arguments[n];
    bytes = calls.slots[n].is_buffer ? input[n].bytes() : fitted(parameter, input[n].bytes());
    texts[n] = argument_text(parameter, input[n], bytes);
  }
  made.settings += fmt::format("launch={}/{},args={}", dimensions(launch.group_size), dimensions(launch.group_count),
                               join(texts, ","));
  return made;
}

} // namespace ravel::amdgpu
