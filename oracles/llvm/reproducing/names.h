#pragma once

namespace llvm {
class Function;
}

namespace ravel::llvm_ir {

/// Names each block after its place in the graph, and each value after what makes it. The old names play no part.
void give_names(llvm::Function& function);

} // namespace ravel::llvm_ir
