#pragma once

#include "oracles/llvm/evaluator/cell.h"
#include "oracles/llvm/evaluator/outline.h"
#include "oracles/search/observation.h"

#include <functional>
#include <unordered_map>

namespace llvm {
class Instruction;
} // namespace llvm

namespace ravel::llvm_ir {

class Decoder;
struct Object;
struct Reaching;

/// Records what one run of an original does, for the search for inputs. Its goals are the edges, each branch that goes
/// more than one way in the run, and each instruction that writes a value which is compared.
class Watch {
public:
  /// Whether a byte is compared, and the run has left it the same value that every correct compiler must.
  using IsSettled = std::function<bool(ObjectId, uint32_t offset)>;

  /// Forgets the last run. `buffers` has an object for each value of the search's input, or none if that value is not a
  /// buffer.
  void start(std::vector<ObjectId> buffers);
  /// The position of the value whose buffer an object is.
  std::optional<uint32_t> position(ObjectId object) const;
  /// What the search needs to know of the last run. For a run that is not usable, `is_settled` is empty.
  search::Observation observation(const IsSettled& is_settled) const;
  /// The number of instructions that wrote outside the stack. Writes to LDS variables count only with `counts_lds`.
  size_t writers() const { return writes_.size(); }
  /// The number of those instructions whose values were compared.
  size_t settled_writers(const IsSettled& is_settled) const;

  /// How many instructions all lanes together may run, before the run counts as endless.
  uint64_t max_instructions = UINT64_MAX;
  /// Whether stores to LDS count as others do, since the caller can see them.
  bool counts_lds = false;
  uint64_t instructions = 0;
  Blocks blocks;

  // The members below are for steps.

  void branch(const llvm::Instruction& instruction, uint64_t way);
  void compare(const search::Comparison& comparison);
  /// Notes a declared function's result, which is made from this word of the input's last value.
  void answer(uint32_t word);
  /// Notes an access, before it is checked.
  void access(const llvm::Instruction& instruction, const Object& object, const Reaching& access);

private:
  struct Write {
    ObjectId object = ObjectId::None;
    uint32_t offset = 0;
    uint32_t size = 0;
  };

  /// Whether to keep this occurrence at a site: the first few, and then ever fewer.
  bool samples(uint64_t site);

  std::vector<ObjectId> buffers_;
  std::unordered_map<const llvm::Instruction*, std::vector<uint64_t>> ways_;
  std::unordered_map<const llvm::Instruction*, std::vector<Write>> writes_;
  std::unordered_map<uint64_t, uint32_t> occurrences_;
  search::Observation seen_;
};

// These add the steps that tell the machine's watch, if it has one.

void watch_block(Decoder& decoder, const llvm::BasicBlock& block);
/// Call this before the instruction's own steps are added, once its operands are known to have shapes.
void watch_instruction(Decoder& decoder, const llvm::Instruction& instruction);

} // namespace ravel::llvm_ir
