// Checks what an original promises of a whole call: its attributes on functions, calls and pointer parameters, and its
// metadata on aliasing. A pass may rely on all of that, so an input that breaks any of it can show no bug.
//
// A pointer parameter with such a promise gets a *loan*, which all pointers that are based on it carry, through memory
// too. Where the LangRef's rule is finer than the check, the check objects to more, and so costs only inputs.
#pragma once

#include "oracles/llvm/evaluator/aliasing.h"
#include "oracles/llvm/evaluator/launch_demands.h"
#include "oracles/llvm/evaluator/machine.h"

#include <llvm/IR/InstrTypes.h>
#include <llvm/Support/ModRef.h>

#include <span>
#include <unordered_map>
#include <vector>

namespace ravel::llvm_ir {

class Promises {
public:
  Promises(Machine& machine, const llvm::Module& module) : aliasing(module, machine.memory), machine_(machine) {}

  /// Forgets the calls of the last run.
  void start_run();
  /// Forgets the loans too. No pointer in memory may still carry one.
  void restart();

  /// Sets aside the running lane's calls and loans, and takes up those of the lane at this place in the group.
  void switch_to(uint32_t lane);

  /// Starts a call, and lends it its pointer arguments. There is no `call` for the function that a run starts with.
  Breach enter(const llvm::Function& callee, const llvm::CallBase* call, std::span<Cell> arguments, uint32_t place);
  /// Ends the latest call.
  Breach leave(std::span<Cell> result, uint32_t place);

  /// Checks an access, whose bytes must lie in the pointer's object.
  Breach access(Cell pointer, uint64_t offset, uint64_t size, const Claim& claim);
  /// Checks an event, which acts outside the module's memory.
  Breach event() const;
  /// Checks a wave operation or a barrier.
  Breach meet() const;
  /// Checks a fence or a barrier.
  Breach synchronize() const;
  /// Whether a call in progress has a `noalias` parameter that points into the object.
  bool is_exclusive(ObjectId object) const;
  /// Checks a call that does not return.
  Breach never_return(const llvm::CallBase& call) const;
  /// Checks the use of something that a function may promise to go without, as it does with `"amdgpu-no-dispatch-ptr"`.
  Breach use(std::string_view attribute) const;

  /// Notes a pointer that is stored, or that becomes an integer.
  void keep(Cell pointer);
  /// Checks a pointer that is loaded.
  Breach recall(Cell& pointer) { return end_loans(pointer, false); }
  /// Notes a pointer that becomes an integer, which carries no loan.
  void expose(Cell pointer);
  /// Checks an integer that becomes a pointer to an object.
  Breach forge() const { return exposed_ ? Breach("a pointer that became an integer") : std::nullopt; }
  /// Objects before this one may still be pointed to, so their addresses must not be used again.
  uint32_t kept_objects() const { return kept_objects_; }

  Aliasing aliasing;

private:
  /// What may be done through a pointer.
  enum class Rights : uint8_t { None, Read, All };

  struct Loan {
    LoanId parent = LoanId::None;
    /// Its call's position among those in progress, while `open`.
    uint32_t depth = 0;
    bool open = true;
    bool reads = true;
    bool writes = true;
    /// The rights that are left after the call if the pointer was returned, and those that are left if it was kept in
    /// memory.
    Rights returned = Rights::All;
    Rights kept = Rights::All;
  };

  /// How a byte of a `noalias` parameter's object has been used.
  struct Uses {
    bool through_loan = false;
    bool otherwise = false;
    bool written = false;
  };
  struct Exclusive {
    LoanId loan = LoanId::None;
    ObjectId object = ObjectId::None;
    std::unordered_map<uint64_t, Uses> bytes;
  };

  struct Call {
    const llvm::Function* callee = nullptr;
    const llvm::CallBase* site = nullptr;
    llvm::MemoryEffects effects = llvm::MemoryEffects::unknown();
    /// The objects and the loans from these positions on were made during the call.
    uint32_t first_object = 0;
    uint32_t first_loan = 0;
    std::vector<Exclusive> exclusives;
    std::vector<ObjectId> dead_on_return;
    /// The cells of a `returned` argument.
    std::vector<Cell> result;
    /// The loan that the access being checked goes through.
    LoanId through = LoanId::None;

    bool has(llvm::Attribute::AttrKind kind) const;
  };

  /// The members that each lane has for itself.
  struct Aside {
    std::vector<Call> calls;
    IndexVector<LoanId, Loan> loans{Loan{}};
    uint32_t kept_loans = 1;
    uint32_t kept_objects = 0;
  };

  void exchange(Aside& aside);
  Breach check_start(const Call& call);
  Breach lend(Call& call, unsigned position, Cell& pointer, uint32_t place);
  Breach check_call(size_t depth, Cell pointer, uint64_t offset, uint64_t size, bool writes);
  Breach end_loans(Cell& pointer, bool returned);

  Machine& machine_;
  std::vector<Call> calls_;
  IndexVector<LoanId, Loan> loans_{Loan{}};
  std::unordered_map<const llvm::Function*, LaunchDemands> demands_;
  uint32_t kept_loans_ = 1;
  uint32_t kept_objects_ = 0;
  bool exposed_ = false;
  std::vector<Aside> asides_;
  uint32_t lane_ = 0;
};

} // namespace ravel::llvm_ir
