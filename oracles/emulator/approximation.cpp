#include "oracles/emulator/approximation.h"

namespace ravel::amdgpu {
namespace {

bool stop_alike(const Completion& a, const Completion& b) {
  return a.stop && b.stop ? a.stop->message == b.stop->message : !a.stop && !b.stop;
}

bool is_right(const Dispatch& dispatch, const std::vector<Buffer>& buffers) {
  return dispatch.corrected(buffers) == buffers;
}

/// Copies into `buffers` each word that `other` has right, and `buffers` has wrong.
void take_right_words(const Dispatch& dispatch, std::vector<Buffer>& buffers, const std::vector<Buffer>& other) {
  const std::vector<Buffer> right = dispatch.corrected(other);
  for (size_t n = 0; n < buffers.size(); ++n)
    for (size_t at = 0; at < other[n].bytes.size(); at += 4)
      if (const std::string_view word = std::string_view(other[n].bytes).substr(at, 4);
          word == std::string_view(right[n].bytes).substr(at, 4))
        word.copy(&buffers[n].bytes[at], word.size());
}

} // namespace

Completion allow_for_approximation(Completion exact, const Dispatch& dispatch,
                                   const std::function<Completion(int error_sign)>& repeat) {
  if (!exact.approximate || (exact.stop ? exact.stop->reason == Stop::Reason::Unsupported
                                        : !dispatch.corrected || is_right(dispatch, exact.buffers)))
    return exact;
  for (const int sign : {1, -1}) {
    const Completion other = repeat(sign);
    const bool alike = stop_alike(exact, other);
    if (alike && !exact.stop)
      take_right_words(dispatch, exact.buffers, other.buffers);
    if (!alike || (!exact.stop && is_right(dispatch, exact.buffers))) {
      exact.stop = {.reason = Stop::Reason::Unsupported, .message = std::string(depends_on_approximation)};
      break;
    }
  }
  return exact;
}

} // namespace ravel::amdgpu
