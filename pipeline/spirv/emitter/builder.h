#pragma once

#include "ir/types.h"
#include "pipeline/spirv/validator/module.h"

// A list of words. The enumerators of SPIR-V's C header convert to words, so they can be listed directly.
#include <spirv/unified1/spirv.h>

#include <map>
#include <set>
#include <span>
#include <string_view>
#include <vector>

namespace ravel::spirv::emitter {

using Words = std::vector<uint32_t>;

/// A module under construction: its ids, and the sections that any part of the emitter may add to.
class Builder {
public:
  explicit Builder(uint32_t minor_version) : minor_version_(minor_version) {}

  uint32_t minor_version() const { return minor_version_; }
  Id new_id() { return bound_++; }
  /// Appends one instruction.
  void put(Words& section, SpvOp op, const Words& operands);
  void name(Id id, std::string_view text);
  void annotate(SpvOp op, const Words& operands) { put(annotations_, op, operands); }

  void require(SpvCapability capability) { capabilities_.insert(capability); }

  /// Declares a type. Equal requests give the same id.
  Id type(SpvOp op, const Words& operands = {});
  /// Declares any type but a pointer.
  Id type(ir::Type of);
  Id word() { return type(ir::Type::I32); }
  Id pointer(SpvStorageClass storage, Id pointee) { return type(SpvOpTypePointer, {storage, pointee}); }
  Id constant(SpvOp op, Id result_type, const Words& operands = {});
  Id constant(ir::Type of, uint64_t bits);
  Id word(uint32_t bits) { return constant(ir::Type::I32, bits); }
  Id global(SpvStorageClass storage, Id pointee, std::string_view text, Id initializer = 0);
  /// The id of the extended instruction set GLSL.std.450.
  Id extended_set();

  /// Appends a function. `body` starts with its first label.
  void add_function(Id id, Id result_type, std::span<const Id> parameter_types, std::span<const Id> parameters,
                    const Words& body);

  /// Whether an instruction has too many words, or the module too many ids.
  bool too_large() const;
  Words finish(Id entry_point, const Words& group_size, bool maximal_reconvergence);

private:
  Id shared(SpvOp op, Words operands, size_t id_position);

  uint32_t minor_version_;
  Id bound_ = 1;
  Id extended_set_ = 0;
  std::set<SpvCapability> capabilities_{SpvCapabilityShader};
  bool overlong_instruction_ = false;
  std::map<std::pair<SpvOp, Words>, Id> shared_;
  Words interface_, names_, annotations_, declarations_, functions_;
};

/// Straight-line code.
struct Code {
  Builder& builder;
  Words words;

  void put(SpvOp op, const Words& operands = {}) { builder.put(words, op, operands); }
  /// Appends an instruction with a result, which gets a new id unless one is given.
  Id value(SpvOp op, Id type, Words operands, Id result = 0);
  /// Appends an instruction whose result is a 32-bit integer.
  Id word(SpvOp op, Words operands) { return value(op, builder.word(), std::move(operands)); }
  /// Chooses between two values of any type, in a way that the module's version has.
  Id select(ir::Type condition_type, Id condition, ir::Type type, Id if_true, Id if_false);
  /// The low and the high word of a 64-bit integer.
  std::pair<Id, Id> halves(Id wide);
};

} // namespace ravel::spirv::emitter
