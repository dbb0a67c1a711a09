#include "ir/scanner.h"
#include "pipeline/vm/layout.h"
#include "pipeline/vm/opcodes.h"
#include "pipeline/vm/text.h"
#include "support/text.h"

#include <algorithm>
#include <limits>
#include <map>

namespace ravel::vm {
namespace {

std::optional<Register> as_register(std::string_view word) {
  const size_t bank = bank_letters.find(word[0]);
  const std::optional<uint64_t> number = parse_unsigned(word.substr(1));
  if (bank == std::string_view::npos || !number || *number > std::numeric_limits<uint32_t>::max())
    return std::nullopt;
  return Register{bank_types[bank], static_cast<uint32_t>(*number)};
}

class Assembler {
public:
  Assembler(std::string_view text, std::string_view file) : in_(text, file) {}

  Result<Module> run() {
    RAVEL_TRY(version());
    while (in_.next_line()) {
      start_ = in_.position();
      RAVEL_TRY(statement());
      RAVEL_TRY(in_.expect_end());
    }
    RAVEL_TRY(resolve_labels());
    return std::move(module_);
  }

private:
  Result<> version() {
    if (!in_.next_line() || !in_.accept("bytecode"))
      return in_.expected(fmt::format("'bytecode {}', with which the text starts", format_version));
    start_ = in_.position();
    RAVEL_LET(number, in_.number(ir::Type::I32));
    if (number != format_version)
      return in_.error_at(start_, fmt::format("the format is {}, and this Ravel reads {}", number, format_version));
    return in_.expect_end();
  }

  Result<> statement() {
    if (in_.accept("func"))
      return function();
    if (module_.functions.empty())
      return header();
    if (in_.peek() != '^')
      return instruction();
    RAVEL_LET(label, in_.name('^', "a label"));
    if (!labels_.emplace(label, code().size()).second)
      return in_.error_at(start_, fmt::format("{} is defined twice", label));
    return in_.expect(":");
  }

  Result<> header() {
    if (in_.accept("group_size"))
      return words(module_.launch.group_size);
    if (in_.accept("group_count"))
      return words(module_.launch.group_count);
    if (in_.accept("array"))
      return word(module_.array_words);
    ir::Inputs& inputs = module_.inputs;
    if (in_.accept("input"))
      return rest_of_line(inputs.uniform);
    if (!in_.accept("lane"))
      return in_.expected("'func', 'group_size', 'group_count', 'array', 'input' or 'lane'");
    RAVEL_TRY(in_.expect(std::to_string(rows_++)));
    RAVEL_TRY(in_.expect(":"));
    RAVEL_TRY(rest_of_line(inputs.per_lane));
    if (rows_ == 1)
      inputs.lane_words = static_cast<uint32_t>(inputs.per_lane.size());
    if (inputs.per_lane.size() != rows_ * inputs.lane_words)
      return in_.error_at(start_, "this row is not as long as the first");
    return {};
  }

  Result<> function() {
    RAVEL_TRY(resolve_labels());
    RAVEL_TRY(check_limit(module_.functions.size(), "functions"));
    RAVEL_TRY(in_.expect("@"));
    RAVEL_TRY(in_.expect(std::to_string(module_.functions.size())));
    Function& added = module_.functions.emplace_back();
    RAVEL_TRY(in_.expect("("));
    if (in_.peek() != ')')
      RAVEL_TRY(registers(added.parameters));
    RAVEL_TRY(in_.expect(")"));
    for (bool more = in_.accept("->"); more; more = in_.accept(",")) {
      const auto* type = std::ranges::find_if(bank_types, [&](ir::Type each) { return in_.accept(ir::name(each)); });
      if (type == bank_types.end())
        return in_.expected("'i1', 'i32', 'i64' or 'ref'");
      added.result_types.push_back(*type);
    }
    return {};
  }

  Result<> instruction() {
    RAVEL_TRY(check_limit(instructions_++, "instructions"));
    Instruction& added = code().emplace_back();
    if (const auto first = ir::Scanner(in_).word("an instruction"); first && as_register(*first)) {
      RAVEL_TRY(registers(added.results));
      RAVEL_TRY(in_.expect("="));
    }
    const ir::Position position = in_.position();
    RAVEL_LET(name, in_.word("an opcode"));
    const std::optional<Opcode> opcode = find_opcode(name);
    if (!opcode)
      return in_.error_at(position, fmt::format("'{:.40}' is not an opcode", name));
    added.opcode = *opcode;
    if (info(*opcode).has_immediate) {
      RAVEL_LET(number, in_.number(added.results.empty() ? ir::Type::I64 : added.results[0].type));
      added.immediate = number;
    } else {
      for (bool more = in_.peek() != '\0'; more; more = in_.accept(","))
        RAVEL_TRY(field(added));
    }
    if (!well_shaped(added))
      return in_.error_at(position, fmt::format("{} has the wrong number of results, operands or targets", name));
    return {};
  }

  Result<> field(Instruction& added) {
    if (in_.accept("@")) {
      uint32_t callee = 0;
      RAVEL_TRY(word(callee));
      added.callees.push_back(id_at<ir::FunctionId>(callee));
      return {};
    }
    if (info(added.opcode).has_case_values() && !added.operands.empty()) {
      RAVEL_TRY(word(added.case_values.emplace_back()));
      RAVEL_TRY(in_.expect(":"));
    } else if (in_.peek() != '^') {
      const bool move = in_.accept("move");
      RAVEL_LET(operand, one_register());
      added.operands.push_back(operand.moved(move));
      return {};
    }
    const ir::Position position = in_.position();
    RAVEL_LET(label, in_.name('^', "a label"));
    added.targets.push_back(static_cast<uint32_t>(label_uses_.size()));
    label_uses_.emplace_back(label, position);
    return {};
  }

  Result<Register> one_register() {
    const ir::Position position = in_.position();
    RAVEL_LET(name, in_.word("a register"));
    if (const std::optional<Register> reg = as_register(name))
      return *reg;
    return in_.error_at(position, fmt::format("'{:.40}' is not a register, such as b0, w0, d0 or r0", name));
  }

  Result<> registers(std::vector<Register>& list) {
    do {
      RAVEL_LET(reg, one_register());
      list.push_back(reg);
    } while (in_.accept(","));
    return {};
  }

  Result<> word(uint32_t& into) {
    RAVEL_LET(number, in_.number(ir::Type::I32));
    into = static_cast<uint32_t>(number);
    return {};
  }

  Result<> words(std::span<uint32_t> into) {
    for (uint32_t& each : into)
      RAVEL_TRY(word(each));
    return {};
  }

  Result<> rest_of_line(std::vector<uint32_t>& list) {
    while (in_.peek() != '\0')
      RAVEL_TRY(word(list.emplace_back()));
    return {};
  }

  /// Turns the targets of the last function into positions of instructions. Until then, each is a position in
  /// `label_uses_`.
  Result<> resolve_labels() {
    if (module_.functions.empty())
      return {};
    for (Instruction& each : code())
      for (uint32_t& target : each.targets) {
        const auto [name, position] = label_uses_[target];
        if (!labels_.contains(name))
          return in_.error_at(position, fmt::format("this function has no label {}", name));
        target = labels_.at(name);
      }
    labels_.clear();
    label_uses_.clear();
    return {};
  }

  Result<> check_limit(size_t so_far, std::string_view what) const {
    if (so_far >= max_instructions)
      return in_.error_at(start_, fmt::format("the module has more than {} {}", max_instructions, what));
    return {};
  }

  std::vector<Instruction>& code() { return module_.functions.back().code; }

  ir::Scanner in_;
  /// Where the statement that is being read starts.
  ir::Position start_;
  Module module_;
  size_t rows_ = 0;
  size_t instructions_ = 0;
  std::map<std::string_view, uint32_t> labels_;
  std::vector<std::pair<std::string_view, ir::Position>> label_uses_;
};

} // namespace

Result<Module> assemble(std::string_view text, std::string_view file) { return Assembler(text, file).run(); }

} // namespace ravel::vm
