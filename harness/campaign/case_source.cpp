#include "harness/campaign/case_source.h"

#include "fuzzers/bytecode/generate.h"
#include "fuzzers/mutators/mutate.h"
#include "fuzzers/targets/inputs/draw.h"
#include "oracles/cured_check.h"
#include "pipeline/resume/lower.h"

#include <algorithm>

namespace ravel::harness {
namespace {

using oracles::Source;

/// The share of cases that avoid the known issues. The rest keep those issues' shapes, since other bugs may need them
/// too.
constexpr uint32_t avoiding_percent = 90;
constexpr uint32_t crossover_percent = 20;
/// One case in this many is generated as bytecode and lifted, if the oracle takes any graph and the user has not fixed
/// the size or family.
constexpr uint64_t lifted_every = 32;
/// A case is drawn again if lowering its yields gives more phis than this, as about 1 in 500 does. Such a case takes a
/// compiler seconds, and at O0 outgrows an AMDGPU lane's 128 KiB of scratch.
constexpr size_t most_lowered_phis = 1500;

size_t phis_once_lowered(const ir::Case& subject) {
  const Result<ir::Program> lowered = resume::lower(subject.program);
  if (!lowered)
    return SIZE_MAX;
  size_t phis = 0;
  for (const ir::Function& function : lowered->functions)
    for (const ir::Block& block : function.blocks)
      phis += block.parameters.size();
  return phis;
}

ir::Case make_case(const CaseSource& source, Source wanted, uint64_t number, const fuzzers::GeneratorOptions& options) {
  Choices choices = program_choices(source.seed, number);
  if (source.exhaustive)
    return source.exhaustive->make(number, choices, options);
  if (!source.corpus.empty()) {
    const ir::Case& parent = source.corpus[choices.below(source.corpus.size())];
    const ir::Case& donor = source.corpus[choices.below(source.corpus.size())];
    return choices.percent(crossover_percent) ? fuzzers::crossover(parent, donor, choices, options)
                                              : fuzzers::mutate(parent, choices, options);
  }
  const bool any_graph = wanted == Source::Graph && !options.blocks && !options.lanes && !options.family;
  if (any_graph && number % lifted_every == lifted_every - 1)
    wanted = Source::Bytecode;
  // A target that cannot suspend a recursive function has its yields lowered, which takes phis unless they are cheap.
  const bool lowers_yields =
      (!options.limits.recursion || !options.limits.recursive_yields) && !options.limits.cheap_yields;
  ir::Case subject = fuzzers::draw_case(choices, wanted, options);
  while (lowers_yields && !options.blocks && phis_once_lowered(subject) > most_lowered_phis)
    subject = fuzzers::draw_case(choices, wanted, options);
  return subject;
}

} // namespace

Choices program_choices(uint64_t seed, uint64_t number) { return Choices(hash_combine(seed, number)); }

oracles::Request CaseSource::make(oracles::Oracle& oracle, const oracles::OracleInfo& info, const ir::Settings& given,
                                  uint64_t number) const {
  Choices choices(hash_combine(hash_combine(seed, number), hash_text(info.name)));
  const bool avoiding = choices.percent(avoiding_percent);
  ir::OracleChoice choice{info.name, fuzzers::draw_settings(choices, oracle, info, given)};
  fuzzers::GeneratorOptions options = generator;
  options.limits = oracle.limits(choice.settings);
  options.most_drawn_blocks = info.most_drawn_blocks;
  std::vector<const oracles::Cure*> cures;
  for (const triage::Symptom& symptom : known) {
    if (!avoiding || !symptom.pattern.concerns(choice))
      continue;
    options.avoid.insert(symptom.avoid);
    if (const oracles::Cure* cure = find_cure(info, symptom.cure);
        symptom.cure_first && cure != nullptr && std::ranges::count(cures, cure) == 0)
      cures.push_back(cure);
  }

  const Source wanted = oracle.source(choice.settings);
  if (wanted == Source::Bytecode && !exhaustive && corpus.empty()) {
    Choices program = program_choices(seed, number);
    return {oracles::Input::from_bytes(oracles::Format::Bytecode, fuzzers::generate_bytecode(program, options),
                                       "<generated>"),
            std::move(choice.settings)};
  }
  auto input = oracles::Input::from_case(make_case(*this, wanted, number, options));
  RAVEL_ASSERT(input.has_value());
  std::vector<oracles::PassEdit> edits;
  for (const oracles::Cure* cure : exhaustive ? decltype(cures)() : cures) {
    if (auto cured = cure->rewrite != nullptr ? rewritten(*cure, input->subject) : std::nullopt;
        cured && !exceeded_limit(cured->subject, options.limits))
      input = *std::move(cured);
    // An edit is no part of the case. A failure is examined without it, and the classifier applies it again.
    if (!cure->edit.pass.empty())
      edits.push_back(cure->edit);
  }
  return {.input = *std::move(input), .settings = std::move(choice.settings), .edits = std::move(edits)};
}

} // namespace ravel::harness
