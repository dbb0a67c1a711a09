#include "oracles/amdgpu/arguments.h"

#include "ir/limits.h"
#include "oracles/amdgpu/demands.h"
#include "oracles/amdgpu/emulator/lanes.h"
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
constexpr uint64_t max_buffer_words = uint64_t{1} << 22;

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

Result<ir::Launch> parse_launch(std::string_view text) {
  const auto malformed =
      error("launch={} is not SIZE or SIZE/COUNT, each as in 64 or 8x4x2, with at most {} lanes in a "
            "group and {} in all",
            text, ir::max_group_lanes, ir::max_lanes);
  const std::vector<std::string> halves = split(text, '/');
  ir::Launch launch;
  uint64_t lanes = 1;
  for (size_t half = 0; half < halves.size(); ++half) {
    const std::vector<std::string> sizes = split(halves[half], 'x');
    if (half > 1 || sizes.empty() || sizes.size() > 3 || std::ranges::count(halves[half], 'x') + 1 != std::ssize(sizes))
      return malformed;
    for (size_t d = 0; d < sizes.size(); ++d) {
      const uint64_t size = parse_unsigned(sizes[d]).value_or(0);
      if (size == 0 || size > (half == 0 ? ir::max_group_lanes : ir::max_lanes) / lanes)
        return malformed;
      lanes *= size;
      (half == 0 ? launch.group_size : launch.group_count)[d] = static_cast<uint32_t>(size);
    }
  }
  if (halves.empty())
    return malformed;
  return launch;
}

Result<ir::Launch> choose_launch(const llvm_ir::LaunchDemands& demands, std::string_view text) {
  RAVEL_LET(launch, text.empty() ? demands.fit(default_launch) : parse_launch(text));
  RAVEL_TRY(demands.allow(launch));
  return launch;
}

/// A number, signed or not, that fits in so many bytes.
Result<> append_number(Bytes& bytes, std::string_view text, uint32_t size) {
  const bool negative = text.starts_with('-');
  const auto magnitude = parse_unsigned(text.substr(negative ? 1 : 0));
  if (!magnitude || size > 8 || *magnitude > (negative ? uint64_t{1} << ((8 * size) - 1) : low_bits(8 * size)))
    return error("'{}' is not an integer of {} bits", text, 8 * size);
  const uint64_t value = negative ? -*magnitude : *magnitude;
  for (uint32_t n = 0; n < size; ++n)
    bytes.push_back(static_cast<uint8_t>(value >> (8 * n)));
  return {};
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

/// The text between a prefix and the last character, if that is `close`.
std::optional<std::string_view> inside(std::string_view text, std::string_view open, char close) {
  if (!text.starts_with(open) || !text.ends_with(close))
    return std::nullopt;
  return text.substr(open.size(), text.size() - open.size() - 1);
}

Result<Bytes> make_buffer(std::string_view text, Choices& choices) {
  if (text == "random")
    return random_bytes(choices, size_t{4} * default_buffer_words, 4);
  Bytes bytes;
  if (const auto words = inside(text, "[", ']')) {
    std::string blanks(*words);
    std::ranges::replace(blanks, ',', ' ');
    for (const std::string& word : split(blanks, ' '))
      RAVEL_TRY(append_number(bytes, word, 4));
    return bytes;
  }
  const auto zeros = inside(text, "zeros(", ')');
  const auto count = parse_unsigned(zeros.value_or(inside(text, "random(", ')').value_or("")));
  if (!count || *count > max_buffer_words)
    return error("'{}' is not [WORD ...], zeros(WORDS) or random(WORDS), with at most {} words", text,
                 max_buffer_words);
  return zeros ? Bytes(4 * *count) : random_bytes(choices, 4 * *count, 4);
}

Result<Bytes> make_argument(const Parameter& parameter, std::string_view text, Choices& choices) {
  if (parameter.kind == Parameter::Kind::Pointer)
    return make_buffer(text, choices);
  Bytes bytes;
  if (text == "random")
    bytes = random_bytes(choices, parameter.bytes, 8);
  else
    RAVEL_TRY(append_number(bytes, text, parameter.bytes));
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
  const std::vector<Parameter>& parameters = signature.parameters;
  std::vector<std::string> texts = oracles::list_items(settings.at("args"));
  if (texts.empty())
    texts.resize(parameters.size(), "random");
  if (texts.size() != parameters.size())
    return error("args= has {} values, and @{} has {} parameters", texts.size(), signature.name, parameters.size());

  const auto varies = [](const std::string& text) { return text.starts_with("random") && !text.contains('#'); };
  Calls made{.signature = signature};
  for (uint32_t round = 0; round < (std::ranges::any_of(texts, varies) ? generated_calls : 1); ++round) {
    llvm_ir::KernelCall call{.name = signature.name, .launch = launch};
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
