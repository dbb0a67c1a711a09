#include "fuzzers/targets/inputs/codec.h"

#include "fuzzers/bytecode/generate.h"
#include "fuzzers/mutators/mutate.h"
#include "fuzzers/targets/inputs/draw.h"
#include "ir/parse.h"
#include "ir/print.h"

#include <algorithm>
#include <numeric>

namespace ravel::fuzzers {
namespace {

using oracles::SettingSpec;

/// Cases start small, since mutation grows them and small ones run faster.
constexpr uint32_t most_drawn_blocks = 40;
/// The percentage of mutants that are generated afresh. A fresh case has another swarm of features, which no edit
/// gives.
constexpr uint32_t fresh_percent = 20;
constexpr uint32_t setting_percent = 20;

/// Engines start by running a few bytes of their own, and give up on a target that fails on those. So an input this
/// short means a trivial case. The longest such input is the `input\n` of OSS-Fuzz's check of a build for AFL++.
constexpr size_t warm_up_bytes = 6;
constexpr std::string_view warm_up_case =
    "ravel 1\noracle {}\nfunc @main -> i32 {{\n^a:\n%x: i32 = const 0\nreturn %x\n}}\n";

Choices choices_of(std::string_view bytes) {
  return Choices(std::span(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()));
}

} // namespace

GeneratorOptions Codec::options(const ir::Settings& settings) const {
  GeneratorOptions options{.limits = oracle_.limits(settings), .most_drawn_blocks = most_drawn_blocks};
  options.limits.blocks = std::min(options.limits.blocks, max_input_blocks);
  options.limits.lanes = std::min(options.limits.lanes, max_input_lanes);
  options.limits.group_lanes = std::min(options.limits.group_lanes, max_input_lanes);
  return options;
}

ir::Case Codec::with_settings(ir::Case subject, ir::Settings settings) const {
  std::erase_if(settings, [](const auto& setting) { return setting.second.empty(); });
  subject.oracle = {info_.name, std::move(settings)};
  subject.expected.clear();
  return subject;
}

ir::Case Codec::generate(Choices& choices) const {
  const ir::Settings settings = draw_settings(choices, oracle_, info_, {});
  return with_settings(draw_case(choices, oracle_.source(settings), options(settings)), settings);
}

Result<> Codec::check_drawable(const ir::OracleChoice& choice) const {
  RAVEL_TRY(validate(choice, info_.settings));
  for (const auto& [key, value] : choice.settings) {
    const SettingSpec& spec = *std::ranges::find(info_.settings, key, &SettingSpec::name);
    const auto drawable = [&](const std::string& item) { return std::ranges::count(spec.items, item) != 0; };
    if (spec.type != SettingSpec::Type::Choice && value != spec.fallback &&
        !std::ranges::all_of(oracles::list_items(value), drawable))
      return error("a fuzz target does not take {}={}", key, value);
  }
  return {};
}

Result<oracles::Request> Codec::decode(std::string_view bytes) const {
  if (bytes.size() > max_input_bytes)
    return error("a fuzz target takes at most {} bytes", max_input_bytes);
  Result<ir::Case> subject =
      ir::parse_case(bytes.size() > warm_up_bytes ? bytes : fmt::format(warm_up_case, info_.name));
  if (!subject) {
    Choices choices = choices_of(bytes);
    subject = generate(choices);
  } else if (!subject->oracle || subject->oracle->name != info_.name) {
    Choices choices(hash_text(bytes));
    subject->oracle = {info_.name, draw_settings(choices, oracle_, info_, {})};
  }
  RAVEL_TRY(check_drawable(*subject->oracle));
  ir::Settings settings = with_fallbacks(subject->oracle->settings, info_.settings);
  if (const auto reason = exceeded_limit(*subject, options(settings).limits))
    return error("the case is beyond a fuzz target's limits: {}", *reason);
  RAVEL_LET(input, oracles::Input::from_case(with_settings(*std::move(subject), settings)));
  if (std::accumulate(input.reference.steps.begin(), input.reference.steps.end(), uint64_t{0}) > max_input_steps)
    return error("a fuzz target takes at most {} steps over all lanes", max_input_steps);
  return oracles::Request{std::move(input), std::move(settings)};
}

std::string Codec::mutate(std::string_view bytes, Choices& choices) const {
  const auto parent = choices.percent(fresh_percent) ? error("") : decode(bytes);
  if (!parent)
    return print(generate(choices));
  const ir::Case& subject = parent->input.subject;
  ir::Settings settings = parent->settings;
  if (!settings.empty() && choices.percent(setting_percent)) {
    const ir::Settings others = draw_settings(choices, oracle_, info_, {});
    for (const auto& [key, value] : others)
      if (choices.one_in(2))
        settings[key] = value;
    const bool fits = oracle_.source(settings) == oracle_.source(parent->settings) &&
                      !exceeded_limit(subject, options(settings).limits);
    if (fits && settings != parent->settings)
      return print(with_settings(subject, settings));
  }
  return print(with_settings(fuzzers::mutate(subject, choices, options(parent->settings)), parent->settings));
}

std::string Codec::crossover(std::string_view host, std::string_view donor, Choices& choices) const {
  const auto first = decode(host);
  const auto second = decode(donor);
  if (!first || !second)
    return mutate(host, choices);
  return print(
      with_settings(fuzzers::crossover(first->input.subject, second->input.subject, choices, options(first->settings)),
                    first->settings));
}

std::string Codec::trim(std::string_view bytes, Choices& choices) const {
  const auto parent = decode(bytes);
  const auto smaller = parent ? fuzzers::trim(parent->input.subject, choices, options(parent->settings)) : std::nullopt;
  std::string text = smaller ? print(with_settings(*smaller, parent->settings)) : "";
  return smaller && text.size() < bytes.size() ? text : std::string(bytes);
}

std::string decode_bytecode(std::string_view bytes) {
  if (bytes.starts_with(std::string_view("\0rvb", 4)) || bytes.starts_with("bytecode"))
    return std::string(bytes);
  Choices choices = choices_of(bytes);
  return generate_bytecode(choices, {.most_drawn_blocks = most_drawn_blocks});
}

} // namespace ravel::fuzzers
