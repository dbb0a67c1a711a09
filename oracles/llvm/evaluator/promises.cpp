#include "oracles/llvm/evaluator/promises.h"

#include "oracles/llvm/evaluator/queries.h"
#include "oracles/llvm/evaluator/values.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>
#include <utility>

namespace ravel::llvm_ir {
namespace {

using llvm::Attribute;

/// The caller and the callee must agree on these.
constexpr Attribute::AttrKind abi_attributes[] = {Attribute::ZExt, Attribute::SExt, Attribute::InReg, Attribute::ByVal,
                                                  Attribute::StructRet};

/// Before LLVM 21 there is no such attribute, and no attribute has the kind that this returns.
Attribute::AttrKind dead_on_return() {
  static const Attribute::AttrKind kind = Attribute::getAttrKindFromName("dead_on_return");
  return kind;
}

/// Gives open values to the part of a range that lies in the object.
void open_range(Object& object, int64_t start, int64_t end, uint32_t place) {
  const auto size = static_cast<int64_t>(object.bytes.size());
  start = std::clamp<int64_t>(start, 0, size);
  object.set_taint(start, std::clamp(end, start, size) - start, make_taint(Level::Open, place));
}

} // namespace

bool Promises::Call::has(Attribute::AttrKind kind) const {
  return callee->hasFnAttribute(kind) || (site && site->hasFnAttr(kind));
}

void Promises::start_run() {
  calls_.clear();
  aliasing.forget_all();
  kept_objects_ = 0;
}

void Promises::restart() {
  loans_.resize(1);
  kept_loans_ = 1;
  exposed_ = false;
}

void Promises::switch_to(uint32_t lane) {
  if (lane == lane_)
    return;
  asides_.resize(std::max<size_t>(asides_.size(), std::max(lane, lane_) + 1));
  exchange(asides_[lane_]);
  exchange(asides_[lane]);
  aliasing.lane = lane_ = lane;
}

void Promises::exchange(Aside& aside) {
  std::swap(calls_, aside.calls);
  std::swap(loans_, aside.loans);
  std::swap(kept_loans_, aside.kept_loans);
  std::swap(kept_objects_, aside.kept_objects);
}

Breach Promises::enter(const llvm::Function& callee, const llvm::CallBase* call, std::span<Cell> arguments,
                       uint32_t place) {
  Call entered{.callee = &callee,
               .site = call,
               .effects = callee.getMemoryEffects(),
               .first_object = machine_.memory.mark(),
               .first_loan = static_cast<uint32_t>(loans_.size())};
  if (call)
    entered.effects &= call->getAttributes().getMemoryEffects();
  if (const Breach breach = check_start(entered))
    return breach;
  calls_.push_back(std::move(entered));

  for (const llvm::Argument& argument : callee.args()) {
    const unsigned position = argument.getArgNo();
    const auto cells = arguments.first(shape_of(argument.getType(), machine_.layout)->cells);
    arguments = arguments.subspan(cells.size());
    if (argument.hasReturnedAttr() || (call && call->paramHasAttr(position, Attribute::Returned)))
      calls_.back().result.assign(cells.begin(), cells.end());
    if (argument.getType()->isPointerTy() && cells[0].object != ObjectId::None)
      if (const Breach breach = lend(calls_.back(), position, cells[0], place))
        return breach;
  }
  return std::nullopt;
}

Breach Promises::check_start(const Call& call) {
  const llvm::Function& callee = *call.callee;
  const auto [demands, fresh] = demands_.try_emplace(&callee);
  if (fresh)
    demands->second = read_launch_demands(callee);
  if (!demands->second.allow(machine_.lane.launch))
    return "the launch's size";

  bool forbidden = call.has(Attribute::NoRecurse);
  for (const Call& outer : llvm::reverse(calls_)) {
    forbidden |= outer.has(Attribute::NoRecurse);
    if (outer.callee == &callee && forbidden)
      return "`norecurse`";
    if (outer.callee == &callee)
      break;
  }

  for (unsigned n = 0; call.site && n < callee.arg_size(); ++n) {
    for (const Attribute::AttrKind kind : abi_attributes)
      if (call.site->paramHasAttr(n, kind) != callee.hasParamAttribute(n, kind))
        return "how an argument is passed";
    // AMDGPU takes an `inreg` argument from one lane, and uses it for all.
    if (machine_.rules.open_addresses && callee.hasParamAttribute(n, Attribute::InReg) &&
        !is_uniform_by_origin(*call.site->getArgOperand(n)))
      return "`inreg`";
  }
  return std::nullopt;
}

Breach Promises::lend(Call& call, unsigned position, Cell& pointer, uint32_t place) {
  const llvm::AttributeSet sets[] = {call.callee->getAttributes().getParamAttrs(position),
                                     call.site ? call.site->getAttributes().getParamAttrs(position)
                                               : llvm::AttributeSet()};
  const auto has = [&](Attribute::AttrKind kind) { return sets[0].hasAttribute(kind) || sets[1].hasAttribute(kind); };
  Loan loan{.parent = pointer.loan,
            .depth = static_cast<uint32_t>(calls_.size() - 1),
            .reads = !has(Attribute::ReadNone) && !has(Attribute::WriteOnly),
            .writes = !has(Attribute::ReadNone) && !has(Attribute::ReadOnly)};
#if LLVM_VERSION_MAJOR >= 21
  const llvm::CaptureInfo captures = sets[0].getCaptureInfo() & sets[1].getCaptureInfo();
  const auto rights = [](llvm::CaptureComponents parts) {
    if (!llvm::capturesAddress(parts) || !llvm::capturesAnyProvenance(parts))
      return Rights::None;
    return llvm::capturesFullProvenance(parts) ? Rights::All : Rights::Read;
  };
  loan.kept = rights(captures.getOtherComponents());
  loan.returned = rights(captures.getRetComponents());
#else
  loan.kept = loan.returned = has(Attribute::NoCapture) ? Rights::None : Rights::All;
#endif
  if (!loan.reads || !loan.writes || loan.kept != Rights::All || loan.returned != Rights::All ||
      has(Attribute::NoAlias) || call.effects != llvm::MemoryEffects::unknown())
    pointer.loan = loans_.add(loan);
  if (has(Attribute::NoAlias))
    call.exclusives.push_back({pointer.loan, pointer.object});
  if (has(dead_on_return()))
    call.dead_on_return.push_back(pointer.object);

  Object& object = machine_.memory[pointer.object];
  const uint64_t offset = pointer.bits - object.base;
  for (const llvm::AttributeSet& set : sets)
    if (set.hasAttribute(Attribute::Initializes))
      for (const llvm::ConstantRange& range : set.getAttribute(Attribute::Initializes).getInitializes())
        open_range(object, static_cast<int64_t>(offset + range.getLower().getZExtValue()),
                   static_cast<int64_t>(offset + range.getUpper().getZExtValue()), place);
  if (!has(Attribute::Writable))
    return std::nullopt;
  // The bytes count as written back on entry. The check of `dereferenceable` has shown them to be in the object.
  if (object.constant)
    return "`writable`";
  return access(pointer, offset,
                std::max(promised_bytes(sets[0], machine_.layout), promised_bytes(sets[1], machine_.layout)),
                {.writes = true});
}

Breach Promises::leave(std::span<Cell> result, uint32_t place) {
  const Call call = std::move(calls_.back());
  calls_.pop_back();
  const auto same = [](Cell given, Cell returned) {
    return given.bits == returned.bits && given.taint == returned.taint;
  };
  if (!call.result.empty() && !std::ranges::equal(call.result, result, same))
    return "`returned`";
  for (const ObjectId id : call.dead_on_return) {
    Object& object = machine_.memory[id];
    object.set_taint(0, object.bytes.size(), make_taint(Level::Open, place));
  }

  for (size_t n = call.first_loan; n < loans_.size() && loans_[id_at<LoanId>(n)].open; ++n)
    loans_[id_at<LoanId>(n)].open = false;
  for (Cell& cell : result) {
    if (const Breach breach = end_loans(cell, true))
      return breach;
    keep(cell);
  }
  loans_.resize(std::max(call.first_loan, kept_loans_));
  return std::nullopt;
}

Breach Promises::end_loans(Cell& pointer, bool returned) {
  while (pointer.loan != LoanId::None && !loans_[pointer.loan].open) {
    const Loan& loan = loans_[pointer.loan];
    const Rights rights = returned ? loan.returned : loan.kept;
    if (rights == Rights::None)
      return "`captures`";
    if (rights == Rights::Read)
      break;
    pointer.loan = loan.parent;
  }
  return std::nullopt;
}

Breach Promises::access(Cell pointer, uint64_t offset, uint64_t size, const Claim& claim) {
  for (LoanId id = pointer.loan; id != LoanId::None; id = loans_[id].parent) {
    const Loan& loan = loans_[id];
    if (!loan.open && loan.kept < (claim.writes ? Rights::All : Rights::Read))
      return "`captures`";
    if (loan.open && !(claim.writes ? loan.writes : loan.reads))
      return "`readonly`, `writeonly` or `readnone`";
  }
  if (machine_.memory[pointer.object].constant)
    return std::nullopt;
  for (LoanId id = pointer.loan; id != LoanId::None; id = loans_[id].parent)
    if (loans_[id].open)
      calls_[loans_[id].depth].through = id;
  // A call promises nothing of the objects that it has made itself.
  for (size_t depth = calls_.size(); depth > 0 && index(pointer.object) < calls_[depth - 1].first_object; --depth)
    if (const Breach breach = check_call(depth - 1, pointer, offset, size, claim.writes))
      return breach;
  return aliasing.access(pointer.object, offset, size, claim);
}

Breach Promises::check_call(size_t depth, Cell pointer, uint64_t offset, uint64_t size, bool writes) {
  Call& call = calls_[depth];
  const LoanId through = std::exchange(call.through, LoanId::None);
  const llvm::ModRefInfo allowed =
      call.effects.getModRef(through == LoanId::None ? llvm::IRMemLocation::Other : llvm::IRMemLocation::ArgMem);
  if (!(writes ? llvm::isModSet(allowed) : llvm::isRefSet(allowed)))
    return "`memory`";
  for (Exclusive& exclusive : call.exclusives)
    for (uint64_t byte = offset; exclusive.object == pointer.object && byte < offset + size; ++byte) {
      Uses& uses = exclusive.bytes[byte];
      (through == exclusive.loan ? uses.through_loan : uses.otherwise) = true;
      uses.written |= writes;
      if (uses.through_loan && uses.otherwise && uses.written)
        return "`noalias`";
    }
  if (!call.site)
    return std::nullopt;
  if (call.site->isTailCall() && index(pointer.object) >= calls_[depth - 1].first_object)
    return "`tail`";
  const llvm::AAMDNodes tags = call.site->getAAMetadata();
  return tags ? aliasing.access(pointer.object, offset, size, {tags, writes}) : std::nullopt;
}

Breach Promises::event() const {
  const auto allows = [](const Call& call) {
    return llvm::isModAndRefSet(call.effects.getModRef(llvm::IRMemLocation::InaccessibleMem));
  };
  return std::ranges::all_of(calls_, allows) ? std::nullopt : Breach("`memory`");
}

Breach Promises::meet() const {
  const auto allows = [](const Call& call) { return !call.site || call.site->isConvergent(); };
  return std::ranges::all_of(calls_, allows) ? std::nullopt : Breach("a call that is not `convergent`");
}

Breach Promises::synchronize() const {
  return std::ranges::any_of(calls_, [](const Call& call) { return call.has(Attribute::NoSync); }) ? "`nosync`"
                                                                                                   : event();
}

bool Promises::is_exclusive(ObjectId object) const {
  return std::ranges::any_of(calls_, [&](const Call& call) {
    return std::ranges::find(call.exclusives, object, &Exclusive::object) != call.exclusives.end();
  });
}

Breach Promises::never_return(const llvm::CallBase& call) const {
  if (call.hasFnAttr(Attribute::WillReturn) ||
      std::ranges::any_of(calls_, [](const Call& outer) { return outer.has(Attribute::WillReturn); }))
    return "`willreturn`";
  return std::nullopt;
}

Breach Promises::use(std::string_view attribute) const {
  // A kernel always has its ids in x, so LLVM gives it these attributes whether it reads them or not.
  const bool binds_kernels = !attribute.ends_with("-id-x");
  const auto goes_without = [&](const Call& call) {
    if (is_amdgpu_kernel(*call.callee) && !binds_kernels)
      return false;
    return call.callee->hasFnAttribute(attribute) || (call.site && call.site->hasFnAttr(attribute));
  };
  return std::ranges::any_of(calls_, goes_without) ? Breach(attribute) : std::nullopt;
}

void Promises::keep(Cell pointer) {
  kept_loans_ = std::max(kept_loans_, index(pointer.loan) + 1);
  kept_objects_ = std::max(kept_objects_, index(pointer.object) + 1);
}

void Promises::expose(Cell pointer) {
  keep(pointer);
  exposed_ |= pointer.loan != LoanId::None;
}

} // namespace ravel::llvm_ir
