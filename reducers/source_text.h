#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace ravel::reducers {

/// Says of each candidate whether it is to be kept. An answer that is too short ends the reduction.
using TextJudge = std::function<std::vector<bool>(std::span<const std::string> candidates)>;

/// Shrinks a user's source code in a language with C's syntax, which it reads only as tokens and brackets. It drops
/// comments, declarations, statements, the heads of blocks and operands, and leaves the rest as it was written. The
/// judge must refuse what does not compile or is not defined. It is asked about at most `batch` candidates at once.
std::string reduce_source(std::string text, const TextJudge& judge, size_t batch);

} // namespace ravel::reducers
