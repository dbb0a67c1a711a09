#include "oracles/spirv/val/compare.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

/// The message without its ids, such as `'12[%main_b3]'`, so that one cause has one message.
std::string without_ids(std::string_view message) {
  std::string text;
  for (size_t open = message.find("[%"); open != std::string_view::npos; open = message.find("[%")) {
    text += message.substr(0, message.find_last_not_of("0123456789'", open - 1) + 1);
    text += "ID";
    message.remove_prefix(std::min(message.find_first_not_of("]'", message.find(']', open)), message.size()));
  }
  return text += message;
}

} // namespace

oracles::Outcome compare_verdicts(const std::optional<Breach>& breach, const std::optional<Complaint>& complaint,
                                  Author author) {
  const std::string detail =
      fmt::format("spirv-val: {}\nA second validator, written from the specification: {}",
                  complaint ? complaint->detail : "valid", breach ? to_string(*breach) : "valid");
  if (breach && breach->open)
    return oracles::undecided(fmt::format("the specification leaves this case of {} open", name(breach->rule)), detail);
  if (breach.has_value() == complaint.has_value())
    return oracles::pass();
  if (breach)
    return oracles::fail(oracles::Kind::VerdictMismatch,
                         fmt::format("spirv-val accepts a module that breaks the rule {}", name(breach->rule)), detail);
  if (complaint->control_flow)
    return oracles::fail(oracles::Kind::VerdictMismatch,
                         "spirv-val rejects valid control flow: " + without_ids(complaint->message), detail);
  if (author == Author::Ravel)
    return oracles::internal("spirv-val rejects the emitted module: " + without_ids(complaint->message), detail);
  return oracles::undecided("spirv-val rejects the module for a rule that the in-tree validator lacks", detail);
}

} // namespace ravel::spirv
