#include "oracles/llvm/evaluator/trial.h"

#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/watch.h"
#include "support/choices.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <bit>
#include <cstring>

namespace ravel::llvm_ir {
namespace {

constexpr uint32_t many_trials = 256;
constexpr uint64_t usual_buffer_bytes = 4096;
constexpr uint64_t max_buffer_bytes = 65'536;
constexpr uint32_t answer_words = 256;
/// This limit lets a function of very many pointers still fit the evaluator's memory.
constexpr size_t max_scalars = 8192;

std::optional<llvm::APInt> parse_integer(llvm::StringRef word, uint32_t width) {
  if (width == 1 && (word == "true" || word == "false"))
    return llvm::APInt(1, word == "true");
  const bool negative = word.consume_front("-");
  const unsigned radix = word.consume_front("0x") ? 16 : 10;
  llvm::APInt value;
  if (word.getAsInteger(radix, value) || value.getActiveBits() > width)
    return std::nullopt;
  value = value.zextOrTrunc(width);
  if (negative && value.ugt(llvm::APInt::getSignedMinValue(width)))
    return std::nullopt;
  return negative ? -value : value;
}

std::optional<llvm::APInt> parse_scalar(const std::string& word, const Leaf& leaf) {
  if (leaf.type->isIntegerTy())
    return parse_integer(word, leaf.width);
  if (leaf.type->isPointerTy())
    return word == "null" || word == "buffer" ? std::optional(llvm::APInt(1, word == "buffer")) : std::nullopt;
  llvm::APFloat value(leaf.type->getFltSemantics());
  if (llvm::errorToBool(value.convertFromString(word, llvm::RoundingMode::NearestTiesToEven).takeError()))
    return std::nullopt;
  return value.bitcastToAPInt();
}

/// A copy that is passed by value has just its type's size.
uint64_t buffer_bytes(const llvm::Argument& parameter, const llvm::DataLayout& layout) {
  const uint64_t promised =
      promised_bytes(parameter.getParent()->getAttributes().getParamAttrs(parameter.getArgNo()), layout);
  return std::clamp(promised, parameter.hasByValAttr() ? 0 : usual_buffer_bytes, max_buffer_bytes);
}

} // namespace

std::string scalar_text(const Cell* cells, const Leaf& leaf) {
  const llvm::APInt bits = read_integer(cells, leaf.width);
  if (leaf.type->isPointerTy())
    return bits.isZero() ? "null" : fmt::format("{:#x}", cells->bits);
  if (leaf.type->isIntegerTy(1))
    return bits.isOne() ? "true" : "false";
  if (leaf.type->isIntegerTy())
    return llvm::toString(bits, 10, true);
  llvm::SmallVector<char> text;
  llvm::APFloat(leaf.type->getFltSemantics(), bits).toString(text);
  return {text.begin(), text.end()};
}

Trials::Trials(const llvm::Function& function) : function_(&function), demands_(read_launch_demands(function)) {
  for (const llvm::Argument& argument : function.args()) {
    const auto shape = shape_of(argument.getType(), function.getParent()->getDataLayout());
    possible_ = shape && shape->addressable() && scalars_.size() < max_scalars;
    if (!possible_)
      return;
    const std::string name = operand_name(argument);
    for (size_t n = 0; Leaf leaf : shape->leaves) {
      leaf.cell += cells_;
      scalars_.push_back({leaf, shape->leaves.size() == 1 ? name : fmt::format("{}[{}]", name, n++), {}, &argument});
    }
    cells_ += shape->cells;
  }

  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    calls_ |= llvm::isa<llvm::CallInst>(instruction);
    if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction))
      for (const auto& entry : choice->cases())
        constants_.push_back(entry.getCaseValue()->getValue().sextOrTrunc(64).getZExtValue());
    if (llvm::isa<llvm::CmpInst>(instruction))
      for (const llvm::Value* operand : instruction.operand_values())
        if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(operand))
          constants_.push_back(constant->getValue().sextOrTrunc(64).getZExtValue());
  }
  if (calls_)
    count_ = many_trials;
  reads_ids_ = std::ranges::any_of(*function.getParent(), [](const llvm::Function& other) {
    return other.getName().starts_with("llvm.amdgcn.work");
  });
}

Result<Trials> Trials::create(const llvm::Function& function, std::span<const std::string> words) {
  Trials trials(function);
  if (trials.possible_ && !words.empty() && words.size() != trials.scalars_.size())
    return error("args= has {} values, but {} takes {}", words.size(), operand_name(function), trials.scalars_.size());
  for (size_t n = 0; trials.possible_ && n < trials.scalars_.size(); ++n) {
    Scalar& scalar = trials.scalars_[n];
    const bool given = !words.empty() && words[n] != "_";
    if (!given || scalar.leaf.type->isPointerTy())
      trials.count_ = many_trials;
    if (!given && !scalar.parameter->hasAttribute(llvm::Attribute::NoUndef))
      trials.may_be_poison_.push_back(n);
    if (!given)
      continue;
    const auto bits = parse_scalar(words[n], scalar.leaf);
    if (!bits) {
      std::string type;
      llvm::raw_string_ostream(type) << *scalar.leaf.type;
      return error("args=: '{}' is no value for `{} {}` of {}{}", words[n], type, scalar.name, operand_name(function),
                   scalar.leaf.type->isPointerTy() ? "; use buffer, null or _" : "");
    }
    scalar.given.resize(bits->getNumWords());
    write_integer(scalar.given.data(), *bits);
  }
  return trials;
}

Trial Trials::make(uint32_t number) const {
  if (number >= count_) {
    // Each scalar in turn is poison, beside other arguments that vary as they did before.
    const uint32_t round = number - count_;
    const auto scalars = static_cast<uint32_t>(may_be_poison_.size());
    Trial trial = make(round / scalars);
    const Leaf& leaf = scalars_[may_be_poison_[round % scalars]].leaf;
    for (Cell& cell : std::span(trial.arguments).subspan(leaf.cell, cells_for(leaf.width)))
      cell.taint = make_taint(Level::Poison, 0);
    trial.poisoned = true;
    return trial;
  }
  Choices choices(number);
  Trial trial{std::vector<Cell>(cells_), number};
  constexpr uint32_t simple_trials = 16;
  for (size_t n = 0; n < scalars_.size(); ++n) {
    const auto& [leaf, name, given, parameter] = scalars_[n];
    Cell* cells = &trial.arguments[leaf.cell];
    if (!given.empty()) {
      std::ranges::copy(given, cells);
    } else if (leaf.type->isPointerTy()) {
      cells->bits = number < simple_trials || !choices.one_in(16) ? 1 : 0;
    } else if (number < simple_trials) {
      write_plausible(cells, leaf, (number >> (n % 4)) & 1);
    } else if (!constants_.empty() && choices.percent(40)) {
      const uint64_t constant = choices.pick(constants_);
      write_plausible(cells, leaf, constant + choices.pick(std::array{0, 0, 1, -1}));
    } else if (choices.one_in(8)) {
      for (uint32_t done = 0; done < leaf.width; done += 64)
        cells[done / 64].bits = choices.bits64() & low_mask(leaf.width - done);
    } else {
      write_plausible(cells, leaf, plausible_bits(choices.bits64()));
    }
  }
  trial.launch = launch(number != 0);
  if (reads_ids_ && number != 0)
    trial.lane = choices.below(choices.one_in(2) ? std::min(4U, trial.launch.lanes()) : trial.launch.lanes());
  return trial;
}

ir::Launch Trials::launch(bool is_wide) const {
  const ir::Launch wanted = reads_ids_ && is_wide ? ir::Launch{{64, 2, 2}, {2, 2, 2}} : ir::Launch();
  const ir::Launch fitted = demands_.fit(wanted);
  return !demands_.allow(wanted) && demands_.allow(fitted) ? fitted : wanted;
}

std::vector<search::Slot> Trials::slots() const {
  const auto buffer = [](uint64_t bytes, bool grows) {
    return search::Slot{{.size = static_cast<uint32_t>(bytes)}, true, true, grows ? uint32_t{max_buffer_bytes} : 0};
  };
  std::vector<search::Slot> slots;
  for (const auto& [leaf, name, given, parameter] : scalars_) {
    const search::Scalar scalar{static_cast<uint8_t>(std::min(std::bit_ceil(leaf.bytes()), 8U)),
                                leaf.type->isIEEELikeFPTy() && !leaf.type->isBFloatTy() && leaf.width <= 64};
    if (leaf.type->isPointerTy())
      slots.push_back(
          buffer(buffer_bytes(*parameter, function_->getParent()->getDataLayout()), !parameter->hasByValAttr()));
    else
      slots.push_back({.shape = {{scalar}, leaf.bytes()}, .is_given = !given.empty()});
  }
  slots.push_back({.shape = {.size = 4}, .is_given = !reads_ids_});
  slots.push_back(buffer(usual_buffer_bytes, false));
  slots.push_back({.shape = {.size = 4 * answer_words}, .is_buffer = true});
  slots.back().is_given = slots[slots.size() - 2].is_given = !calls_;
  return slots;
}

Trial Trials::make(const search::Input& input) const {
  Trial trial{.arguments = std::vector<Cell>(cells_), .launch = launch(true), .searched = input};
  for (size_t n = 0; n < scalars_.size(); ++n) {
    const Leaf& leaf = scalars_[n].leaf;
    Cell* cells = &trial.arguments[leaf.cell];
    if (!scalars_[n].given.empty())
      std::ranges::copy(scalars_[n].given, cells);
    else if (leaf.type->isPointerTy())
      cells->bits = 1;
    else
      for (uint32_t done = 0; done < leaf.width; done += 64)
        cells[done / 64].bits = input[n].read(done / 8, 8) & low_mask(leaf.width - done);
  }
  if (reads_ids_)
    trial.lane = input[scalars_.size()].read(0, 4) % trial.launch.lanes();
  return trial;
}

std::optional<std::vector<std::string>> Trials::words(const Trial& trial) const {
  if (calls_ || trial.poisoned)
    return std::nullopt;
  std::vector<std::string> spelled;
  for (const Scalar& scalar : scalars_) {
    if (!scalar.leaf.type->isIntegerTy())
      return std::nullopt;
    spelled.push_back(scalar_text(&trial.arguments[scalar.leaf.cell], scalar.leaf));
  }
  return spelled;
}

std::string Trials::describe(const Trial& trial) const {
  std::vector<std::string> parts;
  for (const Scalar& scalar : scalars_) {
    const Cell* cells = &trial.arguments[scalar.leaf.cell];
    const bool buffer = scalar.leaf.type->isPointerTy() && cells->bits != 0;
    const std::string value = buffer ? "buffer" : scalar_text(cells, scalar.leaf);
    parts.push_back(fmt::format("{} = {}", scalar.name, cells->taint == Taint::None ? value : "poison"));
  }
  std::string text = fmt::format("{}({})", operand_name(*function_), join(parts, ", "));
  const ir::Dimensions item = trial.launch.lane_id(trial.lane);
  const ir::Dimensions group = trial.launch.group_id(trial.lane);
  if (reads_ids_)
    text += fmt::format(" as work-item ({}, {}, {}) of group ({}, {}, {})", item[0], item[1], item[2], group[0],
                        group[1], group[2]);
  return text;
}

std::vector<Cell> Trials::load(const Trial& trial, Machine& machine) const {
  machine.seed = trial.seed;
  machine.lane = {trial.launch, trial.lane};
  machine.events.clear();
  machine.steered = false;

  Choices choices(trial.seed);
  // The positions are those of `slots`.
  std::vector<ObjectId> buffers(scalars_.size() + 3);
  const auto new_buffer = [&](size_t position, uint64_t bytes, uint32_t address_space) {
    const search::Value* value = trial.searched.empty() ? nullptr : &trial.searched[position];
    const Cell pointer = *machine.memory.allocate(Region::Argument, value ? value->size : bytes, address_space);
    Object& object = machine.memory[pointer.object];
    object.visible = true;
    buffers[position] = pointer.object;
    if (value)
      object.bytes = value->bytes();
    for (uint32_t offset = 0; trial.seed != 0 && offset + 4 <= bytes; offset += 4) {
      const bool near = !constants_.empty() && choices.one_in(4);
      object.write(offset, 4, {near ? choices.pick(constants_) : plausible_bits(choices.bits64())});
    }
    return pointer;
  };
  machine.outside_buffer = new_buffer(scalars_.size() + 1, usual_buffer_bytes, 0);
  machine.answers.assign(trial.searched.empty() ? 0 : answer_words, 0);
  if (!trial.searched.empty())
    std::memcpy(machine.answers.data(), trial.searched.back().bytes().data(), sizeof(int32_t) * answer_words);
  std::vector<Cell> arguments = trial.arguments;
  for (const Scalar& scalar : scalars_) {
    Cell* cells = &arguments[scalar.leaf.cell];
    const bool poison = cells->taint != Taint::None;
    if (scalar.leaf.type->isPointerTy()) {
      const Cell buffer = new_buffer(&scalar - scalars_.data(), buffer_bytes(*scalar.parameter, machine.layout),
                                     scalar.leaf.type->getPointerAddressSpace());
      // The caller never sees a copy that was passed by value.
      machine.memory[buffer.object].visible = !scalar.parameter->hasByValAttr();
      *cells = cells->bits != 0 ? buffer : Cell{};
    }
    if (poison)
      write_integer(cells, read_integer(cells, scalar.leaf.width),
                    make_taint(Level::Poison, machine.new_place(*scalar.parameter)));
  }
  describe_launch(machine, *function_, arguments);
  if (machine.watch)
    machine.watch->start(std::move(buffers));
  return arguments;
}

std::vector<std::string> Trials::buffer_names() const {
  std::vector<std::string> names{"what declared functions point to"};
  for (const Scalar& scalar : scalars_)
    if (scalar.leaf.type->isPointerTy())
      names.push_back(scalar.name);
  return names;
}

} // namespace ravel::llvm_ir
