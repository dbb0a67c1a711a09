#pragma once

#include "oracles/spirv/tools/toolchain.h"
#include "pipeline/spirv/validator/rules.h"

namespace ravel::spirv {

/// Who wrote the module. Ravel's emitter promises that nothing but control flow can be wrong with its own.
enum class Author : uint8_t { Ravel, User };

/// The verdict on spirv-val, given what each validator has against one module.
oracles::Outcome compare_verdicts(const std::optional<Breach>& breach, const std::optional<Complaint>& complaint,
                                  Author author);

} // namespace ravel::spirv
