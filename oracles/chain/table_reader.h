#pragma once

#include "oracles/triage/toml_file.h"

#include <optional>
#include <span>

namespace ravel::chain {

/// Reads the keys of one TOML table. Each error names the file and the line.
class TableReader {
public:
  /// Refuses a key that is not one of those given. The file's name and the table must outlive the reader.
  static Result<TableReader> open(const Path& file, const toml::table& table, std::string_view what,
                                  const std::vector<std::string>& keys);

  bool has(std::string_view key) const { return table_->contains(key); }
  /// An error at a key's value, or at the table if it lacks the key.
  std::unexpected<Error> mistake(std::string_view key, std::string_view message) const;

  /// Reads one line of text that is not empty. Without a fallback, the key is required.
  Result<std::string> text(std::string_view key, std::optional<std::string> fallback = {}) const;
  /// Reads a text that is made of lower-case letters, digits and dashes.
  Result<std::string> name(std::string_view key, std::optional<std::string> fallback = {}) const;
  Result<int64_t> number(std::string_view key, int64_t most, int64_t fallback) const;
  /// A list is empty if its key is left out. Numbers run from 1 to `most`.
  Result<std::vector<std::string>> texts(std::string_view key) const;
  Result<std::vector<int>> numbers(std::string_view key, int most) const;
  /// Reads the tables that are headed `[[key]]`, of which there must be at least one.
  Result<std::vector<TableReader>> tables(std::string_view key, std::string_view heading,
                                          const std::vector<std::string>& keys) const;

private:
  TableReader(const Path& file, const toml::table& table, std::string_view what)
      : file_(&file), table_(&table), what_(what) {}

  const Path* file_;
  const toml::table* table_;
  std::string what_;
};

} // namespace ravel::chain
