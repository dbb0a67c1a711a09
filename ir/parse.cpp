#include "ir/parse.h"

#include "ir/interpreter.h"
#include "ir/oracle_choice.h"
#include "ir/parse_function.h"
#include "ir/parse_type.h"

namespace ravel::ir {
namespace {

/// Reads the lines outside functions, and keeps the positions that turn a violation into a compiler's message.
class CaseParser {
public:
  CaseParser(std::string_view text, std::string_view file) : in_(text, file) {}

  Result<Case> parse() {
    RAVEL_TRY(version());
    while (in_.next_line()) {
      RAVEL_TRY(statement());
      RAVEL_TRY(in_.expect_end());
    }
    RAVEL_TRY(functions_.expect_all_defined(in_));
    for (Function& function : subject_.program.functions)
      for (Block& block : function.blocks)
        for (Instruction& instruction : block.instructions)
          for (FunctionId& callee : instruction.callees)
            functions_.finalize(callee);
    RAVEL_TRY(check_header());
    if (const auto verified = verify(subject_); !verified)
      return report(verified.error());
    return std::move(subject_);
  }

  Result<> check_run(const Case& subject) const {
    const auto finished = run(subject);
    if (!finished)
      return report(to_violation(finished.error()));
    for (const auto& [lane, trace] : subject.expected)
      if (auto mismatch = first_mismatch({&trace, 1}, {&finished->traces[lane], 1})) {
        mismatch->lane = lane;
        return in_.error_at(lines_.at(fmt::format("expect {}", lane)),
                            "the reference interpreter disagrees: " + to_string(*mismatch));
      }
    return {};
  }

private:
  Result<> version() {
    if (!in_.next_line() || !in_.accept("ravel"))
      return in_.expected(fmt::format("'ravel {}', with which a case starts", case_format_version));
    const Position position = in_.position();
    RAVEL_LET(number, in_.number(Type::I32));
    if (number > case_format_version)
      return in_.error_at(position, fmt::format("the case is in format {}, newer than this Ravel's {}; upgrade Ravel",
                                                number, case_format_version));
    if (number == 0)
      return in_.error_at(position, "there is no format 0");
    return in_.expect_end();
  }

  Result<> statement() {
    start_ = in_.position();
    if (in_.accept("func"))
      return function();
    if (in_.accept("lane"))
      return row();
    if (in_.accept("expect"))
      return expectation();
    if (in_.accept("oracle"))
      return oracle();
    if (in_.accept("group_size"))
      return dimensions("group_size", subject_.launch.group_size);
    if (in_.accept("group_count"))
      return dimensions("group_count", subject_.launch.group_count);
    if (in_.accept("input")) {
      lines_.emplace("input", start_);
      return words(subject_.inputs.uniform);
    }
    if (in_.accept("array")) {
      RAVEL_TRY(once("array"));
      return word(subject_.program.array_words);
    }
    if (in_.accept("global")) {
      RAVEL_TRY(once("global"));
      return word(subject_.program.global_words);
    }
    if (in_.accept("wave_size")) {
      RAVEL_TRY(once("wave_size"));
      return word(subject_.launch.wave_size);
    }
    if (in_.accept("shared"))
      return shared();
    if (in_.accept("reconvergence"))
      return reconvergence();
    if (in_.accept("frame")) {
      do {
        RAVEL_LET(type, parse_type(in_));
        subject_.program.frame.push_back(type);
      } while (in_.accept(","));
      return {};
    }
    if (in_.accept("floats")) {
      RAVEL_TRY(once("floats"));
      subject_.program.ieee_floats = in_.accept("ieee");
      return subject_.program.ieee_floats || in_.accept("exact") ? Result<>() : in_.expected("'exact' or 'ieee'");
    }
    return in_.expected("'func', 'oracle', 'group_size', 'group_count', 'wave_size', 'reconvergence', 'array', "
                        "'global', 'shared', 'floats', 'input', 'lane' or 'expect'");
  }

  Result<> shared() {
    SharedMemory& memory = subject_.program.shared;
    RAVEL_TRY(once("shared"));
    RAVEL_TRY(word(memory.words));
    RAVEL_LET(type, parse_type(in_));
    memory.type = type;
    memory.global = in_.accept("global");
    if (memory.words == 0)
      memory = {};
    return {};
  }

  Result<> reconvergence() {
    RAVEL_TRY(once("reconvergence"));
    const bool maximal = in_.accept("maximal");
    subject_.program.reconvergence = maximal ? Reconvergence::Maximal : Reconvergence::Merges;
    return maximal || in_.accept("merges") ? Result<>() : in_.expected("'maximal' or 'merges'");
  }

  Result<> once(const std::string& line) {
    if (const auto [first, fresh] = lines_.emplace(line, start_); !fresh)
      return in_.error_at(start_, fmt::format("'{}' is already given, on line {}", line, first->second.line));
    return {};
  }

  Result<> word(uint32_t& value) {
    RAVEL_LET(number, in_.number(Type::I32));
    value = static_cast<uint32_t>(number);
    return {};
  }

  Result<> words(std::vector<uint32_t>& values) {
    while (in_.peek() != '\0')
      RAVEL_TRY(word(values.emplace_back()));
    return {};
  }

  Result<> dimensions(const std::string& line, Dimensions& sizes) {
    RAVEL_TRY(once(line));
    for (uint32_t& size : sizes)
      RAVEL_TRY(word(size));
    return {};
  }

  Result<> oracle() {
    RAVEL_TRY(once("oracle"));
    const Position position = in_.position();
    RAVEL_LET(text, in_.text());
    auto choice = parse_oracle_choice(text);
    if (!choice)
      return in_.error_at(position, choice.error().message);
    subject_.oracle = *std::move(choice);
    return {};
  }

  Result<> row() {
    uint32_t lane = 0;
    RAVEL_TRY(word(lane));
    RAVEL_TRY(in_.expect(":"));
    if (lane != rows_++)
      return in_.error_at(start_, fmt::format("expected the row of lane {}: rows stand in order", rows_ - 1));
    lines_["lane"] = start_;
    Inputs& inputs = subject_.inputs;
    RAVEL_TRY(words(inputs.per_lane));
    if (lane == 0)
      inputs.lane_words = static_cast<uint32_t>(inputs.per_lane.size());
    if (inputs.per_lane.size() != size_t{inputs.lane_words} * rows_)
      return in_.error_at(start_, fmt::format("each row needs as many words as lane 0 has: {}", inputs.lane_words));
    return {};
  }

  Result<> expectation() {
    uint32_t lane = 0;
    RAVEL_TRY(word(lane));
    RAVEL_TRY(once(fmt::format("expect {}", lane)));
    RAVEL_TRY(in_.expect(":"));
    do {
      Tag tag = Tag::Emit;
      if (in_.accept("yield"))
        tag = Tag::Yield;
      else if (in_.accept("result"))
        tag = Tag::Result;
      else if (!in_.accept("emit"))
        return in_.expected("'emit', 'yield' or 'result'");
      RAVEL_LET(value, in_.number(Type::I64));
      subject_.expected[lane].push_back({tag, value});
    } while (in_.accept(","));
    return {};
  }

  Result<> function() {
    RAVEL_LET(parsed, parse_function(in_, functions_));
    subject_.program.functions.add(std::move(parsed.function));
    positions_.add({start_, std::move(parsed.positions)});
    return {};
  }

  /// Verifies the header a line at a time, in a case with a trivial program, so that an error has that line's position.
  Result<> check_header() const {
    Case partial;
    Function& main = partial.program.functions.emplace_back("main", std::vector{Type::I32});
    main.blocks.emplace_back();
    const auto with_line = [&](const std::string& line) -> Result<> {
      if (const auto verified = verify(partial); !verified)
        return in_.error_at(lines_.at(line), verified.error().message);
      return {};
    };
    partial.launch.group_size = subject_.launch.group_size;
    RAVEL_TRY(with_line("group_size"));
    partial.launch.group_count = subject_.launch.group_count;
    RAVEL_TRY(with_line("group_count"));
    partial.launch.wave_size = subject_.launch.wave_size;
    RAVEL_TRY(with_line("wave_size"));
    partial.program.shared = subject_.program.shared;
    RAVEL_TRY(with_line("shared"));
    partial.program.array_words = subject_.program.array_words;
    RAVEL_TRY(with_line("array"));
    partial.program.global_words = subject_.program.global_words;
    RAVEL_TRY(with_line("global"));
    partial.inputs.uniform = subject_.inputs.uniform;
    RAVEL_TRY(with_line("input"));
    partial.inputs = subject_.inputs;
    RAVEL_TRY(with_line("lane"));
    partial.expected = subject_.expected;
    return partial.expected.empty() ? Result<>()
                                    : with_line(fmt::format("expect {}", partial.expected.rbegin()->first));
  }

  std::unexpected<Error> report(const Violation& violation) const {
    const Place& place = violation.place;
    Position position = in_.position();
    if (place.function)
      position = positions_[*place.function].start;
    if (place.block)
      position = positions_[*place.function].blocks[*place.block][place.instruction ? *place.instruction + 1 : 0];
    return in_.error_at(position, violation.message);
  }

  struct FunctionPositions {
    Position start;
    IndexVector<BlockId, std::vector<Position>> blocks;
  };

  Scanner in_;
  Case subject_;
  Names<FunctionId> functions_;
  IndexVector<FunctionId, FunctionPositions> positions_;
  /// Where each line of the header stands, by its first words.
  std::map<std::string, Position> lines_;
  /// Where the statement that is being read starts.
  Position start_;
  uint32_t rows_ = 0;
};

} // namespace

bool is_newer_case(std::string_view text) {
  Scanner in(text, {});
  return in.next_line() && in.accept("ravel") && in.number(Type::I32).value_or(0) > case_format_version;
}

Result<Case> parse_case(std::string_view text, std::string_view file) { return CaseParser(text, file).parse(); }

Result<Case> parse_valid_case(std::string_view text, std::string_view file) {
  CaseParser parser(text, file);
  RAVEL_LET(subject, parser.parse());
  RAVEL_TRY(parser.check_run(subject));
  return std::move(subject);
}

} // namespace ravel::ir
