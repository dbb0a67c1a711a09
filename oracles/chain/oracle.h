#pragma once

#include "oracles/chain/description.h"

namespace ravel::chain {

/// The oracle that runs a chain of commands.
oracles::OracleInfo oracle_of(Chain chain);

/// The oracle of a target file that is part of Ravel, and so has no mistakes.
oracles::OracleInfo shipped_oracle(std::string_view text, std::shared_ptr<const oracles::FormInfo> form);

} // namespace ravel::chain
