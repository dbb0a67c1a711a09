// Drops the input words that nothing reads, and halves the tables that are read by a masked index.
#include "reducers/editing.h"

#include <algorithm>
#include <bit>
#include <map>

namespace ravel::reducers {

using namespace ir;

namespace {

std::vector<Instruction*> find_all(Case& subject, Op op) {
  std::vector<Instruction*> found;
  for (const Site site : all_blocks(subject))
    for (Instruction& instruction : site.block_in(subject).instructions)
      if (instruction.op == op)
        found.push_back(&instruction);
  return found;
}

bool has_type(const Case& subject, Type type) {
  return std::ranges::any_of(subject.program.functions, [&](const Function& function) {
    return std::ranges::count(function.value_types, type) + std::ranges::count(function.result_types, type) != 0;
  });
}

/// Renumbers the input words that this op reads so that they count from 0, and returns the old position of each.
std::vector<uint64_t> pack_reads(Case& subject, Op op) {
  std::map<uint64_t, size_t> packed;
  std::vector<uint64_t> old_places;
  for (Instruction* read : find_all(subject, op)) {
    const auto [place, fresh] = packed.emplace(read->immediate, packed.size());
    if (fresh)
      old_places.push_back(read->immediate);
    read->immediate = place->second;
  }
  return old_places;
}

void shrink_rows(Case& subject) {
  const std::vector<uint64_t> kept = pack_reads(subject, Op::LaneInput);
  std::vector<uint32_t> rows;
  for (uint32_t lane = 0; lane < subject.launch.lanes(); ++lane)
    for (uint64_t place : kept)
      rows.push_back(subject.inputs.row(lane)[place]);
  subject.inputs.per_lane = std::move(rows);
  subject.inputs.lane_words = static_cast<uint32_t>(kept.size());
}

void shrink_uniform(Case& subject) {
  std::vector<uint32_t> words;
  for (uint64_t place : pack_reads(subject, Op::Input))
    words.push_back(subject.inputs.uniform[place]);
  const bool is_table = !find_all(subject, Op::InputAt).empty() || has_type(subject, Type::UniformPointer);
  const size_t indexed = !is_table ? 0 : (subject.inputs.uniform.size() + 1) / 2;
  if (const size_t size = std::max(words.size(), indexed); size > 0)
    words.resize(std::bit_ceil(size));
  subject.inputs.uniform = std::move(words);
}

void shrink_array(Case& subject) {
  const bool used = !find_all(subject, Op::Load).empty() || !find_all(subject, Op::Store).empty() ||
                    has_type(subject, Type::PrivatePointer) || has_type(subject, Type::FlatPointer);
  subject.program.array_words = used ? (subject.program.array_words + 1) / 2 : 0;
}

void shrink_global(Case& subject) {
  const bool used = has_type(subject, Type::GlobalPointer) || has_type(subject, Type::FlatPointer);
  subject.program.global_words = used ? (subject.program.global_words + 1) / 2 : 0;
}

void shrink_frame(Case& subject) {
  if (find_all(subject, Op::Save).empty() && find_all(subject, Op::Restore).empty())
    subject.program.frame.clear();
}

} // namespace

Edits shrink_inputs(const Case& /*subject*/, const Profile& /*profile*/) {
  return {shrink_rows, shrink_uniform, shrink_array, shrink_global, shrink_frame};
}

} // namespace ravel::reducers
