#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace ravel::llvm_ir {

/// A hash for each block: the stem of its name, its edges, its phis and what its branch tests. The hashes are sorted,
/// and there are none unless features are wanted.
using BlockForms = std::vector<uint64_t>;
BlockForms block_forms(const llvm::Function& function);
BlockForms block_forms(const llvm::Module& module);

/// Notes each form of block that a pass has made, and each that it has removed.
void note_pass(std::string_view pass, const BlockForms& before, const BlockForms& after);

} // namespace ravel::llvm_ir
