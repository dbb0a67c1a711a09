#pragma once

#include "fuzzers/generators/generate.h"
#include "oracles/oracle.h"

namespace ravel::fuzzers {

/// Every setting of an oracle: the given ones, the oracle's own draws, then the weighted choices and the fallbacks.
ir::Settings draw_settings(Choices& choices, const oracles::Oracle& oracle, const oracles::OracleInfo& info,
                           const ir::Settings& given);

/// A case from the generator that an oracle asks for. Bytecode is lifted.
ir::Case draw_case(Choices& choices, oracles::Source source, const GeneratorOptions& options);

} // namespace ravel::fuzzers
