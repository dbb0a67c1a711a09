#include "oracles/llvm/evaluator/machine.h"

#include "oracles/emulator/abi/launch_fields.h"
#include "oracles/llvm/evaluator/audit.h"
#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/group.h"
#include "oracles/llvm/evaluator/promises.h"
#include "support/hash.h"
#include "support/text.h"

#include <llvm/IR/Module.h>

namespace ravel::llvm_ir {
namespace {

constexpr size_t max_frames = 4096;
/// An original may nest fewer calls, since each of its accesses is checked against every call in progress.
constexpr size_t max_original_frames = 1024;
constexpr size_t max_stack_cells = size_t{1} << 24;
constexpr uint64_t max_global_bytes = uint64_t{1} << 22;
/// The size that a declared array of unknown length is given.
constexpr uint64_t unsized_global_bytes = 4096;

std::string describe_place(const llvm::Value& value) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
  if (!instruction)
    return operand_name(value);
  std::string text;
  llvm::raw_string_ostream(text) << value;
  return fmt::format("`{}` in {} of {}", first_line(text), operand_name(*instruction->getParent()),
                     operand_name(*instruction->getFunction()));
}

uint64_t global_size(const llvm::GlobalValue& global, const llvm::DataLayout& layout) {
  if (!llvm::isa<llvm::GlobalVariable>(global))
    return 0;
  const uint64_t size =
      global.getValueType()->isSized() ? layout.getTypeAllocSize(global.getValueType()).getKnownMinValue() : 0;
  if (is_dynamic_lds(llvm::cast<llvm::GlobalVariable>(global)))
    return amdgpu::dynamic_lds_bytes;
  return size == 0 && global.isDeclaration() ? unsized_global_bytes : size;
}

} // namespace

std::string operand_name(const llvm::Value& value) {
  std::string text;
  llvm::raw_string_ostream out(text);
  value.printAsOperand(out, /*PrintType=*/false);
  return text;
}

Machine::Machine(const llvm::Module& module, Rules given) : rules(given), layout(module.getDataLayout()) {
  if (rules.original)
    promises = std::make_unique<Promises>(*this, module);
  for (const llvm::GlobalValue& global : module.global_values()) {
    const uint64_t size = global_size(global, layout);
    const auto address = memory.allocate(Region::Global, size <= max_global_bytes ? size : 0, global.getAddressSpace(),
                                         global.getPointerAlignment(layout).value());
    globals_[&global] = address.value_or(Cell{.taint = make_taint(Level::Open, new_place(global))});
    if (!address)
      continue;
    Object& object = memory[address->object];
    object.global = &global;
    object.known = size <= max_global_bytes && llvm::isa<llvm::GlobalObject>(global);
  }
  for (const llvm::GlobalVariable& variable : module.globals()) {
    Object& object = memory[address_of(variable).object];
    object.known &= !audit(variable, rules.original);
    object.constant = variable.isConstant();
    if (!variable.isConstant() && variable.hasName()) {
      object.visible = !variable.hasLocalLinkage();
      object.is_kept = variable.hasLocalLinkage() && rules.compares_internals;
    }
    if (object.known && variable.hasInitializer())
      object.known = initialize(*this, object, *variable.getInitializer(), new_place(variable));
  }
}

Machine::~Machine() = default;

void Machine::restart(const Memory& initial) {
  memory = initial;
  if (promises)
    promises->restart();
}

std::expected<std::vector<Cell>, Stop> Machine::run(const llvm::Function& function, std::span<const Cell> arguments,
                                                    uint64_t budget) {
  const uint32_t mark = memory.mark();
  budget_ = budget;
  stop_.reset();
  frames_.clear();
  if (promises)
    promises->start_run();
  if (forks)
    forks->rewind();
  const Step* step = push_frame(nullptr, function);
  std::ranges::copy(arguments, frame_);
  while (step)
    step = step->run(*this, *step, frame_);
  memory.release(mark);
  if (stop_)
    return std::unexpected(*std::move(stop_));
  return scratch;
}

PausedLane Machine::start(uint32_t number, const llvm::Function& function, std::span<const Cell> arguments,
                          uint64_t budget) {
  PausedLane paused{.lane = number, .budget = budget};
  exchange(paused);
  if (promises)
    promises->start_run();
  paused.step = push_frame(nullptr, function);
  std::ranges::copy(arguments, frame_);
  exchange(paused);
  return paused;
}

std::optional<Stop> Machine::resume(PausedLane& paused) {
  exchange(paused);
  frame_ = &cells_[frames_.back().start];
  for (const Step* step = paused.step; step;)
    step = step->run(*this, *step, frame_);
  paused.step = std::exchange(paused_at_, nullptr);
  exchange(paused);
  return std::exchange(stop_, std::nullopt);
}

void Machine::exchange(PausedLane& paused) {
  lane.lane = paused.lane;
  std::swap(budget_, paused.budget);
  std::swap(frames_, paused.frames);
  std::swap(cells_, paused.cells);
  std::swap(memory.stack, paused.stack);
  if (promises)
    promises->switch_to(paused.lane % lane.launch.lanes_per_group());
}

const Step* Machine::push_frame(const Step* call, const llvm::Function& function) {
  const auto [entry, fresh] = code_.try_emplace(&function);
  if (fresh)
    entry->second = decode(*this, function);
  const Code& code = entry->second;

  const size_t start = frames_.empty() ? 0 : frames_.back().end;
  frames_.push_back({&code, call, start, start + code.value_cells + code.constants.size(), memory.mark()});
  if (cells_.size() <= frames_.back().end)
    cells_.resize(frames_.back().end + 1);
  frame_ = &cells_[start];
  std::ranges::copy(code.constants, frame_ + code.value_cells);
  return code.steps.data();
}

const Step* Machine::enter(const Step& step, const llvm::Function& callee) {
  if (frames_.size() == (rules.original ? max_original_frames : max_frames) || frames_.back().end > max_stack_cells)
    return stop(step, Stop::Reason::Endless, "the program recurses without end");
  const size_t caller = frames_.back().start;
  const Step* first = push_frame(&step, callee);
  for (size_t n = 0; n < step.list.size(); ++n)
    frame_[n] = cells_[caller + step.list[n]];
  return spend(step, first);
}

const Step* Machine::leave(std::span<const Cell> result) {
  const Frame finished = frames_.back();
  frames_.pop_back();
  if (!finished.call) {
    scratch.assign(result.begin(), result.end());
    for (Cell& cell : scratch)
      cell = comparable(cell, 0);
    return nullptr;
  }
  release_stack(finished.memory_mark);
  frame_ = &cells_[frames_.back().start];
  std::ranges::copy(result, frame_ + finished.call->result);
  return finished.call->next();
}

void Machine::release_stack(uint32_t mark) {
  // An original's dangling pointer must not come to point at a newer object.
  const uint32_t kept = promises ? std::clamp(promises->kept_objects(), mark, memory.mark()) : mark;
  for (uint32_t id = mark; id < kept; ++id)
    memory[id_at<ObjectId>(id)].life = Life::Gone;
  memory.release(kept);
}

const llvm::CallBase* Machine::call_site() const {
  const Step* call = frames_.back().call;
  return call ? llvm::cast<llvm::CallBase>(call->source) : nullptr;
}

Cell Machine::comparable(Cell cell, uint32_t place) {
  if (cell.object != ObjectId::None && (rules.open_addresses || memory[cell.object].region != Region::Argument))
    cell.taint = std::max(cell.taint, make_taint(Level::Open, place));
  return cell;
}

uint32_t Machine::new_place(const llvm::Value& value) {
  places_.push_back(&value);
  return static_cast<uint32_t>(places_.size() - 1);
}

uint64_t Machine::choose() {
  if (rules.choice == Choice::Mixed)
    return scramble(++choices_made_);
  return rules.choice == Choice::Ones ? ~uint64_t{0} : 0;
}

const Step* Machine::stop(const Step& step, Stop::Reason reason, std::string message, Taint taint) {
  stop_ = {reason, std::move(message), step.source, taint};
  return nullptr;
}

bool Machine::keeps(const Step& step, Breach breach) {
  if (breach)
    stop(step, Stop::Reason::Fault, fmt::format("the program may break a promise: {}", *breach));
  return !breach;
}

bool Machine::may_steer_tainted(const Step& step, Taint taint, std::string_view use) {
  if (level(taint) >= Level::Undef)
    stop(step, Stop::Reason::Poison,
         fmt::format("{} reaches {}", level(taint) == Level::Undef ? "undef" : "poison", use), taint);
  else if (rules.reference)
    stop(step, Stop::Reason::Open, fmt::format("a value that the IR leaves open reaches {}", use), taint);
  steered = true;
  return !stop_;
}

std::string Machine::describe(Taint taint) const {
  constexpr std::string_view names[] = {"a defined value", "a frozen value", "an open value", "undef", "poison"};
  return fmt::format("{} born at {}", names[std::to_underlying(level(taint))],
                     describe_place(*places_[birthplace(taint)]));
}

oracles::Outcome Machine::outcome(const Stop& stop) const {
  std::string detail = "at " + describe_place(*stop.instruction);
  if (stop.taint != Taint::None)
    detail += "\n" + describe(stop.taint);
  switch (stop.reason) {
  case Stop::Reason::Poison:
    return oracles::fail(oracles::Kind::Poison, stop.message, detail);
  case Stop::Reason::Fault:
    return oracles::fail(oracles::Kind::Fault, stop.message, detail);
  case Stop::Reason::Endless:
    return oracles::fail(oracles::Kind::Hang, stop.message, detail);
  default:
    return oracles::undecided(stop.message, detail);
  }
}

} // namespace ravel::llvm_ir
