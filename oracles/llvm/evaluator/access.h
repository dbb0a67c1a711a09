#pragma once

#include "oracles/llvm/evaluator/machine.h"

namespace ravel::llvm_ir {

/// A read or a write of the bytes that start `skip` past a pointer.
struct Reaching {
  Cell pointer;
  uint64_t skip = 0;
  uint64_t size = 0;
  uint64_t alignment = 1;
  bool writes = false;
};

struct Place {
  /// This is null if the run has stopped.
  Object* object = nullptr;
  size_t offset = 0;
};

/// Checks an access, which every step that touches memory must do first.
Place reach(Machine& machine, const Step& step, const Reaching& access);

/// Bases a pointer that was made from bits on the object at that address. Returns false if the run has stopped.
bool find_object(Machine& machine, const Step& step, Cell& pointer);

} // namespace ravel::llvm_ir
