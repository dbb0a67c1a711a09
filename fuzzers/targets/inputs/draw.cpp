#include "fuzzers/targets/inputs/draw.h"

#include "fuzzers/bytecode/generate.h"
#include "fuzzers/structured/declared.h"

namespace ravel::fuzzers {

ir::Settings draw_settings(Choices& choices, const oracles::Oracle& oracle, const oracles::OracleInfo& info,
                           const ir::Settings& given) {
  ir::Settings drawn = oracle.draw(choices, given);
  return with_fallbacks(draw_choices(choices, std::move(drawn), oracle, info.settings), info.settings);
}

ir::Case draw_case(Choices& choices, oracles::Source source, const GeneratorOptions& options) {
  switch (source) {
  case oracles::Source::Graph:
    return generate_case(choices, options);
  case oracles::Source::Declared:
    return generate_declared_case(choices, options);
  case oracles::Source::NearlyDeclared:
    return generate_nearly_declared_case(choices, options);
  case oracles::Source::Bytecode:
    return generate_lifted_case(choices, options);
  }
  std::unreachable();
}

} // namespace ravel::fuzzers
