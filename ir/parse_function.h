#pragma once

#include "ir/program.h"
#include "ir/scanner.h"

#include <unordered_map>

namespace ravel::ir {

/// Gives names that count up, such as `%7` and `%8`, neighbouring buckets, so that a large table is read in order.
struct NameHash {
  size_t operator()(std::string_view name) const {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    size_t number = 0;
    for (const char digit : name.substr(stem.size()))
      number = (number * 10) + static_cast<size_t>(digit - '0');
    return std::hash<std::string_view>()(stem) + number;
  }
};

/// Names that may be used before they are defined. Each gets a provisional id when first seen, and its final one,
/// which counts definitions, when it is defined.
template <class Id>
class Names {
public:
  Result<Id> use(Scanner& scanner, char sigil, std::string_view what) {
    const Position position = scanner.position();
    RAVEL_LET(text, scanner.name(sigil, what));
    const auto [found, fresh] = ids_.try_emplace(text, id_at<Id>(entries_.size()));
    if (fresh)
      entries_.add({text, position});
    return found->second;
  }

  Result<Id> define(Scanner& scanner, char sigil, std::string_view what) {
    const Position position = scanner.position();
    RAVEL_LET(id, use(scanner, sigil, what));
    Entry& entry = entries_[id];
    if (entry.final)
      return scanner.error_at(position,
                              fmt::format("'{}' is already defined, on line {}", entry.text, entry.position.line));
    entry.final = id_at<Id>(defined_++);
    entry.position = position;
    return id;
  }

  Result<> expect_all_defined(const Scanner& scanner) const {
    for (const Entry& entry : entries_)
      if (!entry.final)
        return scanner.error_at(entry.position, fmt::format("'{}' is not defined", entry.text));
    return {};
  }

  std::string_view text(Id provisional) const { return entries_[provisional].text; }
  void finalize(Id& id) const { id = *entries_[id].final; }

private:
  struct Entry {
    std::string_view text;
    /// Where the name is defined or, until then, where it was first used.
    Position position;
    std::optional<Id> final;
  };
  std::unordered_map<std::string_view, Id, NameHash> ids_;
  IndexVector<Id, Entry> entries_;
  size_t defined_ = 0;
};

struct ParsedFunction {
  /// The function, whose callees are still provisional ids.
  Function function;
  /// For each block, where its label, each instruction and its terminator stand.
  IndexVector<BlockId, std::vector<Position>> positions;
};

/// Reads from the name after `func` to the closing brace.
Result<ParsedFunction> parse_function(Scanner& scanner, Names<FunctionId>& functions);

} // namespace ravel::ir
