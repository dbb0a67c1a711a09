#include "oracles/llvm/evaluator/trial.h"

#include "oracles/llvm/evaluator/decoder.h"
#include "support/choices.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace ravel::llvm_ir {
namespace {

constexpr uint32_t many_trials = 256;
constexpr uint64_t usual_buffer_bytes = 4096;
constexpr uint64_t max_buffer_bytes = 65'536;
/// So that a function of very many pointers still fits the evaluator's memory.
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
    if (llvm::isa<llvm::CallInst>(instruction))
      count_ = many_trials;
    if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction))
      for (const auto& entry : choice->cases())
        constants_.push_back(entry.getCaseValue()->getValue().sextOrTrunc(64).getZExtValue());
    if (llvm::isa<llvm::CmpInst>(instruction))
      for (const llvm::Value* operand : instruction.operand_values())
        if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(operand))
          constants_.push_back(constant->getValue().sextOrTrunc(64).getZExtValue());
  }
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
  if (reads_ids_ && number != 0)
    trial.launch = {{64, 2, 2}, {2, 2, 2}};
  if (const ir::Launch fitted = demands_.fit(trial.launch); !demands_.allow(trial.launch) && demands_.allow(fitted))
    trial.launch = fitted;
  if (reads_ids_ && number != 0)
    trial.lane = choices.below(choices.one_in(2) ? std::min(4U, trial.launch.lanes()) : trial.launch.lanes());
  return trial;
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
  const auto new_buffer = [&](uint64_t bytes, uint32_t address_space) {
    const Cell pointer = *machine.memory.allocate(Region::Argument, bytes, address_space);
    Object& object = machine.memory[pointer.object];
    object.visible = true;
    for (uint32_t offset = 0; trial.seed != 0 && offset + 4 <= bytes; offset += 4) {
      const bool near = !constants_.empty() && choices.one_in(4);
      object.write(offset, 4, {near ? choices.pick(constants_) : plausible_bits(choices.bits64())});
    }
    return pointer;
  };
  machine.outside_buffer = new_buffer(usual_buffer_bytes, 0);
  std::vector<Cell> arguments = trial.arguments;
  for (const Scalar& scalar : scalars_) {
    Cell* cells = &arguments[scalar.leaf.cell];
    const bool poison = cells->taint != Taint::None;
    if (scalar.leaf.type->isPointerTy()) {
      const Cell buffer =
          new_buffer(buffer_bytes(*scalar.parameter, machine.layout), scalar.leaf.type->getPointerAddressSpace());
      // The caller never sees a copy that was passed by value.
      machine.memory[buffer.object].visible = !scalar.parameter->hasByValAttr();
      *cells = cells->bits != 0 ? buffer : Cell{};
    }
    if (poison)
      write_integer(cells, read_integer(cells, scalar.leaf.width),
                    make_taint(Level::Poison, machine.new_place(*scalar.parameter)));
  }
  describe_launch(machine, *function_, arguments);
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
