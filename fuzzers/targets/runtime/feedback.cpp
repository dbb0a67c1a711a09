#include "fuzzers/targets/runtime/feedback.h"

#include "ir/cycles.h"
#include "ir/shapes.h"
#include "support/features.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

// A feature becomes coverage by calling an empty function of its own. That needs no engine's interface, and so works on
// them all.

constexpr size_t row_length = 128;
using Slot = void (*)();
using Row = std::array<Slot, row_length>;

template <size_t Number>
[[gnu::noinline]] void slot() {
  asm volatile("" : : "i"(Number));
}

template <size_t First, size_t... Offsets>
constexpr Row make_row(std::index_sequence<Offsets...>) {
  return {slot<First + Offsets>...};
}

template <size_t... Numbers>
constexpr std::array<Row, sizeof...(Numbers)> make_rows(std::index_sequence<Numbers...>) {
  return {make_row<Numbers * row_length>(std::make_index_sequence<row_length>())...};
}

constexpr auto slots = make_rows(std::make_index_sequence<128>());
constexpr size_t slot_count = slots.size() * row_length;

std::vector<uint16_t> noted;

void note_blocks(const ir::Function& function) {
  const ir::Graph graph = control_flow_graph(function);
  const ir::Cycles cycles(graph);
  for (const ir::BlockId id : function.blocks.ids()) {
    const auto inner = cycles.innermost(id);
    const ir::Cycle none{.depth = 0};
    const ir::Cycle& cycle = inner ? cycles[*inner] : none;
    size_t exits = 0;
    size_t back_edges = 0;
    for (const ir::BlockId target : graph.successors(id)) {
      exits += inner && !cycles.contains(*inner, target) ? 1 : 0;
      back_edges += std::ranges::count(cycle.entries, target);
    }
    const ir::Block& block = function.blocks[id];
    note_feature("block", block.terminator.kind, up_to(graph.predecessors(id).size(), 3), up_to(cycle.depth, 3),
                 cycle.irreducible(), std::ranges::count(cycle.entries, id), up_to(exits, 2), up_to(back_edges, 2),
                 block.parameters.empty());
  }
}

} // namespace

void collect_features() {
  feature_sink = [](uint64_t feature) { noted.push_back(static_cast<uint16_t>(feature % slot_count)); };
}

void note_request(const oracles::Request& request) {
  for (const ir::Shape shape : shapes_of(request.input.subject).list())
    note_feature("shape", shape);
  for (const ir::Function& function : request.input.subject.program.functions)
    note_blocks(function);
  for (const auto& [key, value] : request.settings)
    for (const std::string& item : oracles::list_items(value))
      note_feature(key, hash_text(item));
}

void publish_features() {
  // Each feature is shown only once, since counting how often it occurs would only reward size.
  std::vector<bool> shown(slot_count);
  for (const uint16_t number : std::exchange(noted, {}))
    if (!shown[number]) {
      shown[number] = true;
      slots[number / row_length][number % row_length]();
    }
}

} // namespace ravel::fuzzers
