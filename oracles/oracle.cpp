#include "oracles/oracle.h"

namespace ravel::oracles {

Result<Input> Input::from_case(ir::Case subject) {
  auto finished = ir::run(subject);
  if (!finished)
    return error("{}", to_string(subject.program, to_violation(finished.error())));
  return Input{Format::Case, std::move(subject), *std::move(finished)};
}

Input Input::from_bytes(Format format, std::string bytes, std::string name) {
  return {.format = format, .bytes = std::move(bytes), .name = std::move(name)};
}

ArtifactPtr Input::artifact() const {
  return format == Format::Case ? make_artifact(subject) : make_artifact(format, bytes);
}

Result<> offers_all(const Oracle& oracle, const Settings& settings) {
  for (const auto& [key, value] : settings)
    RAVEL_TRY(oracle.offers(key, value));
  return {};
}

Settings draw_choices(Choices& choices, Settings given, const Oracle& oracle, std::span<const SettingSpec> specs) {
  for (const SettingSpec& spec : specs) {
    if (spec.type != SettingSpec::Type::Choice || given.contains(spec.name))
      continue;
    std::vector<uint32_t> weights = spec.weights;
    weights.resize(spec.values.size(), 1);
    for (size_t n = 0; n < weights.size(); ++n)
      if (spec.values[n] != spec.fallback && !oracle.offers(spec.name, spec.values[n]))
        weights[n] = 0;
    given[spec.name] = spec.values[choices.weighted(weights)];
  }
  return given;
}

} // namespace ravel::oracles
