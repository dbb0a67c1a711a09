#include "oracles/spirv/evaluator/binding.h"

#include "pipeline/spirv/validator/spelling.h"

#include <fmt/core.h>

namespace ravel::spirv {

std::string in_words(Binding binding) {
  const std::string element = binding.element != 0 ? fmt::format(", element {}", binding.element) : "";
  switch (binding.set) {
  case Binding::inputs:
    return fmt::format("input {}", binding.binding);
  case Binding::outputs:
    return fmt::format("output {}{}", binding.binding, element);
  case Binding::builtin_outputs:
    return fmt::format("output {}{}", spell(spv::BuiltIn{binding.binding}), element);
  case discards.set:
    return "discarded lanes";
  case push_constants.set:
    return "push constants";
  default:
    return fmt::format("set {}, binding {}{}", binding.set, binding.binding, element);
  }
}

} // namespace ravel::spirv
