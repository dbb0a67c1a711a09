#include "oracles/oracle.h"

#include "ir/parse.h"
#include "ir/print.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::oracles {

InputFile InputFile::of(ir::Case subject) {
  subject.oracle.reset();
  subject.expected.clear();
  return {Format::Case, ir::print(subject), "<case>"};
}

std::optional<ir::Case> InputFile::parsed_case() const {
  if (format != Format::Case)
    return std::nullopt;
  auto parsed = ir::parse_case(bytes);
  return parsed ? std::optional(*std::move(parsed)) : std::nullopt;
}

Result<Input> Input::from_case(ir::Case subject) {
  auto finished = ir::run(subject);
  if (!finished)
    return error("{}", to_string(subject.program, to_violation(finished.error())));
  return Input{Format::Case, std::move(subject), *std::move(finished)};
}

Input Input::from_bytes(Format format, std::string bytes, std::string name) {
  return {.format = format, .bytes = std::move(bytes), .name = std::move(name)};
}

Result<Input> Input::from_file(const InputFile& file) {
  if (file.format != Format::Case)
    return from_bytes(file.format, file.bytes, file.name);
  RAVEL_LET(parsed, ir::parse_case(file.bytes, file.name));
  return from_case(std::move(parsed));
}

InputFile Input::file() const {
  return format == Format::Case ? InputFile::of(subject) : InputFile{format, bytes, name};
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

std::vector<ToolSpec> all_tools(Registry registry) {
  std::vector<ToolSpec> tools = common_tools();
  for (const OracleInfo& info : registry)
    for (const ToolSpec& tool : info.tools)
      if (std::ranges::count(tools, tool.name, &ToolSpec::name) == 0)
        tools.push_back(tool);
  return tools;
}

Result<const OracleInfo*> find_oracle(Registry registry, std::string_view name) {
  std::vector<std::string> names;
  for (const OracleInfo& info : registry) {
    if (info.name == name)
      return &info;
    names.push_back(info.name);
  }
  return error("no oracle is called '{}'; there are {}", name, join(names, ", "));
}

} // namespace ravel::oracles
