#pragma once

#include "pipeline/vm/bytecode.h"
#include "support/result.h"

namespace ravel::vm {

/// A verified module, laid out for the dispatch loop. Only `create` makes one, so a fiber checks no bounds.
class Executable {
public:
  static Result<Executable> create(const Module& module);

  uint32_t lanes() const { return launch_.lanes(); }
  /// The most registers that any of its functions has.
  uint32_t largest_frame() const { return largest_frame_; }

private:
  friend class Fiber;

  enum class Access : uint8_t { Integer, Share, Move };
  /// A register, by its place in the frame.
  struct Slot {
    uint16_t at = 0;
    Access access = Access::Integer;
  };
  /// Two steps that often follow each other, and so have one handler for both. The second reads the first's result if
  /// it reads anything.
  enum class Pair : uint8_t {
    EqJump = std::to_underlying(Opcode::Trap) + 1,
    NeJump,
    ULtJump,
    ULeJump,
    SLtJump,
    SLeJump,
    CopyJump,
    MulAdd,
  };
  struct Step {
    /// An `Opcode` or a `Pair`.
    uint8_t handler = std::to_underlying(Opcode::Trap);
    /// The bits of a register that the first operand's type leaves unused.
    uint8_t spare = 0;
    Slot x, a, b, c;
    /// A target, or a position in `transfers_` or `switches_`.
    uint32_t link = 0;
    /// The immediate, or else the mask of the result's type.
    uint64_t bits = 0;
  };
  /// The operands, results and callees of a call or a return, which do not fit in a `Step`.
  struct Transfer {
    std::vector<Slot> operands;
    std::vector<Slot> results;
    std::vector<ir::FunctionId> callees;
  };
  struct SwitchCase {
    uint32_t value = 0;
    uint32_t target = 0;
  };
  struct Routine {
    uint32_t start = 0;
    uint32_t first_reference = 0;
    uint32_t frame_size = 0;
    std::vector<Slot> parameters;
  };

  Executable() = default;
  void add(const Function& function);
  static std::optional<Pair> pair_of(const Step& first, const Step& second);

  /// All functions' code. Targets are positions in it.
  std::vector<Step> steps_;
  IndexVector<ir::FunctionId, Routine> routines_;
  std::vector<Transfer> transfers_;
  /// The cases of each switch, sorted by value.
  std::vector<std::vector<SwitchCase>> switches_;
  uint32_t largest_frame_ = 0;
  uint32_t array_words_ = 0;
  ir::Launch launch_;
  ir::Inputs inputs_;
};

} // namespace ravel::vm
