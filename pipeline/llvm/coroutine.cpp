#include "pipeline/llvm/coroutine.h"

#include "ir/call_graph.h"
#include "ir/graph.h"
#include "pipeline/llvm/buffer_writer.h"
#include "pipeline/llvm/coroutine_abi.h"
#include "support/hash.h"
#include "support/text.h"

#include <map>

namespace ravel::llvm_ir {
namespace {

constexpr uint32_t probe_widths[] = {1, 8, 16, 32, 64, 64};

/// Finds the functions that must be coroutines: the entry function, those that may yield, and any function that calls a
/// coroutine or shares an indirect call with one.
IndexVector<ir::FunctionId, bool> find_coroutines(const ir::Program& program) {
  const auto node = [](ir::FunctionId id) { return ir::BlockId{index(id)}; };
  const ir::CallGraph calls(program);
  std::vector<ir::Graph::Arc> implies;
  for (const ir::FunctionId id : program.functions.ids()) {
    if (calls.may_yield[id])
      implies.push_back({node(ir::entry_function), node(id)});
    for (const ir::Block& block : program.functions[id].blocks)
      for (const ir::Instruction& instruction : block.instructions)
        for (size_t n = 0; n < instruction.callees.size(); ++n) {
          const ir::BlockId callee = node(instruction.callees[n]);
          implies.push_back({callee, node(id)});
          implies.push_back({callee, node(instruction.callees[(n + 1) % instruction.callees.size()])});
        }
  }
  const auto reached = ir::depth_first(ir::Graph(program.functions.size(), implies), node(ir::entry_function)).reached;
  return {reached.begin(), reached.end()};
}

std::string report_call(Report what, std::string_view value) {
  return fmt::format("call void @report(i32 {}, i64 {})", static_cast<int>(what), value);
}

std::string prepared(std::string_view coroutine) {
  return fmt::format("call ptr @llvm.coro.prepare.retcon(ptr {})", coroutine);
}

/// What all the functions of a module share.
struct Scheme {
  CoroutineOptions options;
  CoroutineAbi abi;
  IndexVector<ir::FunctionId, bool> coroutines;

  /// Fills in one of the `CoroutineAbi`'s format strings for site `n`.
  template <class... More>
  std::string at(size_t n, std::string_view text, More&&... more) const {
    return fmt::format(fmt::runtime(text), fmt::arg("n", n), fmt::arg("step", abi.step), std::forward<More>(more)...);
  }
  std::string_view end_type() const { return options.dialect.end_returns_void ? "void" : "i1"; }
  bool end_has_token() const { return options.dialect.end_takes_token; }
};

class CoroutineWriter final : public BufferWriter {
public:
  CoroutineWriter(const ir::Case& subject, ir::FunctionId id, const Scheme& scheme, Declarations& declarations)
      : BufferWriter(subject, id, scheme.options.values, declarations), scheme_(scheme) {}

  std::string definition() {
    // The entry coroutine is never inlined into `@begin`, so its probes really pass by registers and the stack.
    const bool opaque = is_entry() || scheme_.options.opaque_callees;
    const std::string start = opaque ? "\ndefine " : "\ndefine internal ";
    const std::string_view attributes =
        opaque || (is_coroutine() && scheme_.abi.hidden) ? "nounwind noinline" : "nounwind";
    if (!is_coroutine())
      return fmt::format("{}{} {} {{\n{}}}\n", start, signature(), attributes, body());
    const std::string end = fmt::format("call {} @llvm.coro.end(ptr %frame, i1 false{})", scheme_.end_type(),
                                        scheme_.end_has_token() ? ", token none" : "");
    return fmt::format("{}{} {}({}) {} presplitcoroutine {{\n{}{}}}\n", start, scheme_.abi.step, symbol(function_id()),
                       join(coroutine_parameters(), ", "), attributes, body(),
                       scheme_.at(0, scheme_.abi.close, fmt::arg("last", report_probes(true)), fmt::arg("end", end)));
  }

  std::vector<std::string> context() const override {
    std::vector<std::string> list{"ptr %input", "ptr %row", "i32 %lane"};
    if (subject().program.array_words != 0)
      list.emplace_back("ptr %array");
    return list;
  }

private:
  bool is_coroutine() const { return scheme_.coroutines[function_id()]; }
  uint32_t probes() const { return is_entry() ? scheme_.options.probes : 0; }

  std::vector<std::string> coroutine_parameters() const {
    std::vector<std::string> list = context();
    if (is_entry())
      std::erase(list, "ptr %array");
    list.insert(list.begin(), "ptr %results");
    if (scheme_.abi.lends_buffer)
      list.insert(list.begin(), "ptr %buffer");
    for (std::string& parameter : parameters())
      list.push_back(std::move(parameter));
    for (uint32_t n = 0; n < probes(); ++n)
      list.push_back(fmt::format("i{} %probe{}", Probe(n).bits, n));
    return list;
  }

  std::string report_probes(bool late) const {
    std::string text;
    for (uint32_t n = 0; n < probes(); ++n)
      if (const Probe probe(n); probe.late == late)
        text += fmt::format("  %wide{0} = {1} i{2} %probe{0} to i64\n  {3}\n", n, probe.bits == 64 ? "bitcast" : "zext",
                            probe.bits, report_call(Report::Probe, fmt::format("%wide{}", n)));
    return text;
  }

  /// The stack slots that a call to a coroutine lends it. They live in the caller's frame.
  struct Site {
    size_t number;
    std::vector<std::string> slots;
  };

  void add_site(const ir::Instruction& call) {
    Site& site = sites_.emplace(&call, Site{numbers_++}).first->second;
    const auto add_slot = [&](std::string_view name, const std::string& type, uint32_t alignment) {
      site.slots.push_back(fmt::format("ptr %{}{}", name, site.number));
      line("%{}{} = alloca {}, align {}", name, site.number, type, alignment);
    };
    if (scheme_.abi.lends_buffer)
      add_slot("buffer", fmt::format("[{} x i8]", lent_buffer_bytes), frame_alignment);
    add_slot("results", call.results.empty() ? "i8" : result_type(ir::types_of(function(), call.results)), 8);
  }

  /// Lifetimes let the slots of different calls share a place in the frame.
  void mark_lifetime(const Site& site, std::string_view which) {
    for (const std::string& slot : site.slots)
      intrinsic("void", fmt::format("lifetime.{}.p0", which), std::array<std::string, 2>{"i64 -1", slot});
  }

  void prologue() override {
    if (!is_coroutine())
      return;
    const uint32_t array_words = is_entry() ? subject().program.array_words : 0;
    if (array_words != 0)
      line("%array = alloca [{} x i32], align 4", array_words);
    for (const ir::Block& block : function().blocks)
      for (const ir::Instruction& instruction : block.instructions)
        if (!instruction.callees.empty() && scheme_.coroutines[instruction.callees[0]])
          add_site(instruction);
    line("{}", scheme_.abi.open);
    if (array_words != 0)
      intrinsic("void", "memset.p0.i32",
                std::array<std::string, 4>{"ptr %array", "i8 0", fmt::format("i32 {}", array_words * 4), "i1 false"});
    line("{}br label %start", report_probes(false).append("  ").substr(2));
    start_block("start");
  }

  std::string widened(ir::ValueId id) {
    return function().type(id) == ir::Type::I64 ? operand(id) : value("zext {} to i64", typed(id));
  }

  void record(ir::Tag tag, ir::ValueId id) override {
    line("{}", report_call(tag == ir::Tag::Emit ? Report::Emit : Report::Yield, widened(id)));
  }

  void leave(std::span<const ir::ValueId> results) override {
    if (!is_coroutine())
      return BufferWriter::leave(results);
    if (!results.empty())
      line("store {}, ptr %results", is_entry() ? "i64 " + widened(results[0]) : pack(results));
    line("br label %finish");
  }

  /// Writes a suspension. The writer is then in the block that runs if the coroutine is destroyed there.
  void suspend(size_t n, const std::string& yielded, const std::string& resume) {
    const std::string abort = fmt::format("%abort{}", n);
    line("{}", scheme_.at(n, scheme_.abi.suspend, fmt::arg("value", yielded), fmt::arg("resume", resume),
                          fmt::arg("abort", abort)));
    start_block(abort.substr(1));
  }

  void yield(const ir::Terminator& terminator) override {
    const std::string yielded = widened(terminator.operands[0]);
    suspend(numbers_++, yielded, take(terminator.edges[0]));
    line("{}", report_call(Report::Destroyed, yielded));
    line("br label %cleanup");
  }

  std::vector<std::string> call(const ir::Instruction& instruction) override {
    const auto found = sites_.find(&instruction);
    if (found == sites_.end())
      return BufferWriter::call(instruction);
    const Site& site = found->second;
    const size_t n = site.number;
    const CoroutineAbi& abi = scheme_.abi;
    const auto block = [&](std::string_view name) { start_block(fmt::format("{}{}", name, n)); };
    const bool annotated = scheme_.options.lowering == Lowering::Annotated && instruction.op == ir::Op::Call &&
                           scheme_.options.dialect.has_elide_safe;

    line("br label %call{}", n);
    block("call");
    mark_lifetime(site, "start");
    const std::string ramp = abi.hidden ? value("{}", prepared(callee(instruction))) : callee(instruction);
    const std::string first = value("call {} {}({}, {}){}", abi.step, ramp, join(site.slots, ", "),
                                    arguments(instruction), annotated ? " coro_elide_safe" : "");
    line("br label %drive{}", n);

    block("drive");
    line("%step{0} = phi {1} [ {2}, %call{0} ], [ %next{0}, %resume{0} ]", n, abi.step, first);
    line("{}", scheme_.at(n, abi.done));
    line("br i1 %done{0}, label %return{0}, label %forward{0}", n);

    block("forward");
    line("{}", scheme_.at(n, abi.yielded));
    suspend(n, fmt::format("%yielded{}", n), fmt::format("%resume{}", n));
    line("{}", scheme_.at(n, abi.abort));
    mark_lifetime(site, "end");
    line("br label %cleanup");

    block("resume");
    line("{}", scheme_.at(n, abi.resume));
    line("br label %drive{}", n);

    block("return");
    if (!abi.dispose.empty())
      line("{}", scheme_.at(n, abi.dispose));
    const std::vector<ir::Type> types = ir::types_of(function(), instruction.results);
    const std::string packed = types.empty() ? "" : value("load {}, ptr %results{}", result_type(types), n);
    mark_lifetime(site, "end");
    return unpack(packed, types);
  }

  const Scheme& scheme_;
  std::map<const ir::Instruction*, Site> sites_;
  size_t numbers_ = 0;
};

/// A fiber holds the buffer that is lent to the entry coroutine, its last step, and its result.
constexpr std::string_view entry_points = R"(
%fiber = type {{ [{buffer_bytes} x i8], {step}, i64 }}

define internal i1 @arrive(ptr %buffer0, {step} %step0) nounwind {{
  %saved = getelementptr inbounds %fiber, ptr %buffer0, i32 0, i32 1
  store {step} %step0, ptr %saved
  {done}
  br i1 %done0, label %ended, label %suspended
suspended:
  {yielded}
  {report_yield}
  ret i1 true
ended:
  %results = getelementptr inbounds %fiber, ptr %buffer0, i32 0, i32 2
  %result = load i64, ptr %results
  {report_result}
  ret i1 false
}}

define i1 @begin(ptr %buffer0, ptr %input, i32 %lane) nounwind {{
  %results = getelementptr inbounds %fiber, ptr %buffer0, i32 0, i32 2
  %rows = getelementptr inbounds i32, ptr %input, i32 {uniform_words}
  %row = getelementptr inbounds [{lane_words} x i32], ptr %rows, i32 %lane
  %number = zext i32 %lane to i64
  %seed = add i64 %number, 1
{probes}  %ramp = {ramp}
  %step0 = call {step} %ramp({buffer}ptr %results, ptr %input, ptr %row, i32 %lane{probe_list})
  %suspended = call i1 @arrive(ptr %buffer0, {step} %step0)
  ret i1 %suspended
}}

define i1 @await(ptr %buffer0) nounwind {{
  %saved = getelementptr inbounds %fiber, ptr %buffer0, i32 0, i32 1
  %step0 = load {step}, ptr %saved
  {resume}
  %suspended = call i1 @arrive(ptr %buffer0, {step} %next0)
  ret i1 %suspended
}}

define void @destroy(ptr %buffer0) nounwind {{
  %saved = getelementptr inbounds %fiber, ptr %buffer0, i32 0, i32 1
  %step0 = load {step}, ptr %saved
  {done}
  br i1 %done0, label %ended, label %suspended
suspended:
  {abort}
  ret void
ended:
  {dispose}
  ret void
}}

declare noalias ptr @allocate(i32) nounwind
declare void @release(ptr) nounwind
declare void @report(i32, i64) nounwind
)";
static_assert(lent_buffer_bytes + (3 * sizeof(uint64_t)) <= fiber_bytes);

std::string write_entry_points(const ir::Inputs& inputs, const Scheme& scheme) {
  std::string probes;
  std::string probe_list;
  for (uint32_t n = 0; n < scheme.options.probes; ++n) {
    const Probe probe(n);
    probes += fmt::format("  %wide{0} = mul i64 %seed, {1}\n  %probe{0} = {2} i64 %wide{0} to i{3}\n", n,
                          static_cast<int64_t>(probe.factor), probe.bits == 64 ? "bitcast" : "trunc", probe.bits);
    probe_list += fmt::format(", i{} %probe{}", probe.bits, n);
  }
  const CoroutineAbi& abi = scheme.abi;
  using fmt::arg;
  return scheme.at(0, entry_points, arg("buffer_bytes", lent_buffer_bytes), arg("done", scheme.at(0, abi.done)),
                   arg("yielded", scheme.at(0, abi.yielded)), arg("resume", scheme.at(0, abi.resume)),
                   arg("abort", scheme.at(0, abi.abort)), arg("dispose", scheme.at(0, abi.dispose)),
                   arg("report_yield", report_call(Report::Yield, "%yielded0")),
                   arg("report_result", report_call(Report::Result, "%result")),
                   arg("uniform_words", inputs.uniform.size()), arg("lane_words", inputs.lane_words),
                   arg("buffer", abi.lends_buffer ? "ptr %buffer0, " : ""), arg("probes", probes),
                   arg("ramp", abi.hidden ? prepared("@kernel") : "bitcast ptr @kernel to ptr"),
                   arg("probe_list", probe_list));
}

} // namespace

Probe::Probe(uint32_t position)
    : factor(hash_combine(1, position) | 1), bits(probe_widths[hash_combine(2, position) % std::size(probe_widths)]),
      late(hash_combine(3, position) % 2 != 0) {}

std::string emit_coroutines(const ir::Case& subject, const CoroutineOptions& options) {
  const Scheme scheme{options, coroutine_abi(options.lowering), find_coroutines(subject.program)};
  Declarations declarations{
      std::string(scheme.abi.declarations),
      fmt::format("declare {} @llvm.coro.end(ptr, i1{})", scheme.end_type(), scheme.end_has_token() ? ", token" : "")};
  std::string text;
  for (const ir::FunctionId id : subject.program.functions.ids())
    text += CoroutineWriter(subject, id, scheme, declarations).definition();
  text += write_entry_points(subject.inputs, scheme);
  for (const std::string& declaration : declarations)
    text += declaration + '\n';
  return text;
}

} // namespace ravel::llvm_ir
