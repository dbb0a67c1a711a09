// Prints by what factor each in-tree stage's time and memory grow when its input has ten times the blocks.
#include "bench/growth/heap.h"
#include "fuzzers/generators/generate.h"
#include "ir/interpreter.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "pipeline/llvm/emit.h"
#include "pipeline/resume/lower.h"
#include "pipeline/spirv/emitter/emit.h"
#include "pipeline/spirv/validator/validate.h"
#include "pipeline/structurizer/graphs_testing.h"
#include "pipeline/structurizer/structurize.h"
#include "pipeline/vm/compile.h"
#include "pipeline/vm/executable.h"
#include "support/process.h"

#include <cmath>
#include <functional>
#include <map>

namespace ravel::growth {
namespace {

using ir::Case;
namespace graphs = structurizer::testing;

constexpr uint32_t factor = 10;
constexpr uint32_t rounds = 3;

struct Cost {
  double seconds = 0;
  double bytes = 0;
};

/// What each stage has cost.
class Bill {
public:
  /// Runs a stage on all the inputs before the next one starts, so that small ones are no more in the cache than large.
  template <class Input, class Work>
  auto charge(std::string_view stage, const std::vector<Input>& inputs, Work work) {
    Cost& cost = costs[stage];
    std::vector<std::invoke_result_t<Work, const Input&>> outputs;
    outputs.reserve(inputs.size());
    for (const Input& input : inputs) {
      const HeapPeak peak;
      const double start = cpu_seconds();
      outputs.push_back(work(input));
      cost.seconds += cpu_seconds() - start;
      cost.bytes += static_cast<double>(peak.bytes());
    }
    return outputs;
  }

  std::map<std::string_view, Cost> costs;
};

template <class T, class E>
T must(std::expected<T, E> result) {
  RAVEL_ASSERT(result.has_value());
  return *std::move(result);
}

template <class E>
bool must(const std::expected<void, E>& result) {
  RAVEL_ASSERT(result.has_value());
  return true;
}

void compile(const std::vector<Case>& cases, resume::Storage storage, Bill& bill) {
  const auto texts = bill.charge("print", cases, [](const Case& in) { return print(in); });
  bill.charge("parse", texts, [](const std::string& in) { return must(ir::parse_case(in)); });
  bill.charge("verify", cases, [](const Case& in) { return must(ir::verify(in)); });
  bill.charge("shapes", cases, ir::shapes_of);

  const auto modules = bill.charge("bytecode", cases, [](const Case& in) { return must(vm::compile(in)); });
  bill.charge("bytecode verifier", modules, [](const vm::Module& in) { return must(vm::Executable::create(in)); });

  const auto lowered = bill.charge("resume", cases, [storage](Case in) {
    in.program = must(resume::lower(std::move(in.program), storage));
    return in;
  });
  bill.charge("llvm", lowered, [](const Case& in) { return llvm_ir::emit(in); });
  const auto structured = bill.charge("structured", lowered, [](Case in) {
    in.program = must(structurizer::structurize(std::move(in.program)));
    return in;
  });
  const auto shaders = bill.charge("spirv", structured, [](const Case& in) { return must(spirv::emit(in)); });
  bill.charge("spirv validator", shaders, [](const std::vector<uint32_t>& in) {
    return must(spirv::read_and_validate({reinterpret_cast<const char*>(in.data()), in.size() * sizeof(uint32_t)}));
  });
}

using Maker = std::function<std::vector<Case>(uint32_t blocks, uint32_t count, Bill&)>;
using Costs = std::map<std::string_view, Cost>;

/// Runs every stage once, and keeps in `least` each stage's lowest cost per block so far.
void measure(const Maker& make, resume::Storage storage, uint32_t size, uint32_t count, Costs& least) {
  Bill bill;
  const std::vector<Case> cases = make(size, count, bill);
  compile(cases, storage, bill);
  double blocks = 0;
  for (const Case& subject : cases)
    blocks += static_cast<double>(block_count(subject.program));
  for (const auto& [stage, cost] : bill.costs) {
    Cost& best = least.try_emplace(stage, Cost{HUGE_VAL, cost.bytes / blocks}).first->second;
    best.seconds = std::min(best.seconds, cost.seconds / blocks);
  }
}

void report(std::string_view input, const Maker& make, uint32_t small_size, uint32_t large_count,
            resume::Storage storage = resume::Storage::Values) {
  Costs small;
  Costs large;
  for (uint32_t round = 0; round < rounds; ++round) {
    measure(make, storage, small_size, factor * large_count, small);
    measure(make, storage, factor * small_size, large_count, large);
  }
  for (const auto& [stage, cost] : large)
    fmt::print("{}\t{}\t{:.1f}\t{:.1f}\n", input, stage, factor * cost.seconds / small[stage].seconds,
               factor * cost.bytes / small[stage].bytes);
}

Maker generated(bool yields) {
  return [yields](uint32_t blocks, uint32_t count, Bill& bill) {
    const fuzzers::GeneratorOptions options{
        .limits = {.recursion = false, .indirect_calls = false, .yields = yields, .prefer_yields = yields},
        .blocks = blocks};
    std::vector<uint64_t> seeds;
    while (seeds.size() < count)
      seeds.push_back(seeds.size());
    auto cases = bill.charge("generate", seeds, [&](uint64_t seed) {
      Choices choices(seed);
      return fuzzers::generate_case(choices, options);
    });
    bill.charge("interpreter", cases, [](const Case& in) { return must(ir::run(in)); });
    return cases;
  };
}

/// Makes cases that are a chain of copies of one graph. With `yields`, every block that has one edge suspends.
Maker chain_of(const graphs::Successors& piece, bool yields = false) {
  return [&piece, yields](uint32_t blocks, uint32_t count, Bill& /*bill*/) {
    Case subject = graphs::case_on(graphs::chain(piece, blocks));
    for (ir::Block& block : subject.program.functions[ir::entry_function].blocks)
      if (ir::Terminator& end = block.terminator; yields && end.kind == ir::TerminatorKind::Br)
        end = ir::Terminator::yield(end.edges[0].arguments[0], end.edges[0]);
    return std::vector(count, subject);
  };
}

} // namespace
} // namespace ravel::growth

int main() {
  using namespace ravel::growth;
  fmt::print("input\tstage\ttime_ratio\tmemory_ratio\n");
  report("generated", generated(false), 300, 20);
  report("generated yields", generated(true), 30, 40);
  report("generated yields, frame in memory", generated(true), 30, 40, ravel::resume::Storage::Memory);
  report("diamonds", chain_of(graphs::diamond), 2000, 1);
  report("loops", chain_of(graphs::loop), 2000, 1);
  report("irreducible", chain_of(graphs::irreducible_cycle), 2000, 1);
  report("yields", chain_of(graphs::diamond, true), 200, 1);
}
