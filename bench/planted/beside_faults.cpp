#include "bench/planted/fault.h"
#include "ir/edit.h"

#include <algorithm>

namespace ravel::planted {
namespace {

struct Host {
  std::string_view oracle;
  /// The stage that holds the passes. If it is empty, each pass is a stage.
  std::string_view stage;
  /// Makes each arithmetic shift a logical one.
  Rewrite miscompile;
};

constexpr Rewrite in_llvm{"= ashr ", "= lshr "};
constexpr Rewrite in_spirv{"OpShiftRightArithmetic", "OpShiftRightLogical"};
constexpr Host hosts[] = {
    {"llvm-cfg", "", in_llvm},
    {"llvm-coro", "lowered", in_llvm},
    // Shifts by 31 are left alone, since that is how an address is sign-extended.
    {"amdgpu", "amdgpu", {R"(([sv]_)ashr((?:rev)?_)i32((?:_e\d+)? (?!\w+, 31,|.*, 31\n)))", "$1lshr$2b32$3"}},
    {"llvm-spirv", "spirv", in_spirv},
    {"spirv-opt", "", in_spirv},
    {"vulkan", "driver", in_spirv},
    {"iree", "iree-compile", {R"((vm\.shr\.i\d+)\.s)", "$1.u"}},
};

} // namespace

std::vector<Fault> faults_beside(const triage::KnownList& known) {
  std::vector<Fault> faults;
  const auto add = [&](const Host& host, const std::string& pass, const triage::Symptom& symptom, bool crashes) {
    const std::string where = symptom.project.empty() ? std::string(host.oracle) : symptom.project;
    Fault fault{fmt::format("{}/{}/{}", where, pass, crashes ? "crash" : "wrong"),
                Theme::Flow,
                std::string(host.oracle),
                host.stage.empty() ? pass : std::string(host.stage),
                host.miscompile,
                pass,
                symptom.reproducers.front()};
    if (crashes)
      fault.change = Crash();
    if (std::ranges::count(faults, fault.name, &Fault::name) == 0)
      faults.push_back(std::move(fault));
  };
  std::vector<const triage::Symptom*> symptoms;
  for (const triage::KnownIssue& issue : known.issues)
    for (const triage::Symptom& symptom : issue.symptoms)
      symptoms.push_back(&symptom);
  // Symptoms of wrong code go first. Where a pass has several bugs, such a symptom looks most like the planted fault.
  std::ranges::stable_partition(symptoms, [](const triage::Symptom* symptom) {
    return std::ranges::count(symptom->pattern.kinds, oracles::Kind::WrongResult) != 0;
  });
  for (const triage::Symptom* symptom : symptoms)
    for (const Host& host : hosts)
      if (std::ranges::count(symptom->pattern.oracles, host.oracle) != 0)
        for (const std::string& pass : symptom->pattern.blame)
          add(host, pass, *symptom, symptom->pattern.kinds == std::vector{oracles::Kind::Crash});
  return faults;
}

ir::Case with_both_triggers(const Fault& fault, ir::Case subject) {
  ir::OracleChoice& choice = *subject.oracle;
  if (choice.name != fault.oracle)
    choice = {fault.oracle};
  choice.settings.erase("device");
  const bool names_passes = fault.oracle == "llvm-cfg" || fault.oracle == "spirv-opt";
  if (names_passes && !choice.settings["passes"].contains(fault.pass))
    choice.settings["passes"] = fault.pass + (fault.pass == "loop-fusion" ? "=1000" : "");

  ir::Function& main = subject.program.functions[ir::entry_function];
  std::vector<ir::Instruction> rest = std::exchange(main.blocks[ir::entry_block].instructions, {});
  if (subject.inputs.uniform.empty())
    subject.inputs.uniform = {0};
  // No compiler knows the input, so none can tell the sign.
  const auto number = [&](uint32_t bits) { return ir::append_constant(main, ir::entry_block, ir::Type::I32, bits); };
  const auto add = [&](ir::Op op, std::vector<ir::ValueId> operands) {
    return ir::append(main, ir::entry_block, op, ir::Type::I32, std::move(operands));
  };
  const ir::ValueId negative =
      add(ir::Op::Xor, {add(ir::Op::Input, {}), number(subject.inputs.uniform[0] ^ 0x8765'4321)});
  const ir::ValueId shifted = add(ir::Op::AShr, {negative, number(3)});
  std::vector<ir::Instruction>& instructions = main.blocks[ir::entry_block].instructions;
  instructions.push_back({.op = ir::Op::Emit, .operands = {shifted}});
  instructions.insert(instructions.end(), rest.begin(), rest.end());
  ir::renumber_values(main);
  subject.expected.clear();
  return subject;
}

} // namespace ravel::planted
