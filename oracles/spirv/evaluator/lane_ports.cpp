#include "oracles/spirv/evaluator/lane.h"

#include <algorithm>

namespace ravel::spirv::evaluator {

std::span<Cell> Lane::words_of_port(uint32_t buffer, uint32_t word, uint32_t count) {
  const uint64_t first = uint64_t{number_} * Binding::words_per_lane;
  machine_.words_used[buffer] = std::max(machine_.words_used[buffer], first + Binding::words_per_lane);
  return machine_.buffers[buffer].subspan(first + word, std::min(count, Binding::words_per_lane - word));
}

void Lane::read_inputs() {
  for (const Layout::Port& port : layout_.input_ports)
    std::ranges::copy(words_of_port(port.buffer, port.word, port.scalar->cells), &cells_[port.cell]);
}

/// An output that was never written stays undefined, which is no fault of the shader.
void Lane::finish() {
  next_ = nullptr;
  if (is_discarded_) {
    words_of_port(layout_.discards_buffer, 0, 1)[0] = {1};
    return;
  }
  for (const Layout::Port& port : layout_.output_ports) {
    const Type& scalar = *port.scalar;
    const Scalar value = read_scalar(&cells_[port.cell], scalar.width);
    const bool is_number = scalar.is_float && !has_any(value.marks, Marks::Undefined);
    for (const Cell* from = &cells_[port.cell]; Cell& word : words_of_port(port.buffer, port.word, scalar.cells)) {
      word = *from++;
      word.bits &= static_cast<uint32_t>(ones(scalar.width));
      word.marks = is_number ? value.marks | marks_of_copy(scalar.width, value.bits) : value.marks;
    }
  }
}

} // namespace ravel::spirv::evaluator
