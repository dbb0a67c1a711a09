#include "oracles/chain/table_reader.h"

#include "support/text.h"

#include <algorithm>

namespace ravel::chain {
namespace {

constexpr size_t max_name_bytes = 40;

bool is_line(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char c) { return c < ' '; });
}

} // namespace

Result<TableReader> TableReader::open(const Path& file, const toml::table& table, std::string_view what,
                                      const std::vector<std::string>& keys) {
  for (const auto& [key, value] : table)
    if (std::ranges::count(keys, key.str()) == 0)
      return triage::error_at(file, key.source(),
                              fmt::format("{} has no key '{}'; there are {}", what, key.str(), join(keys, ", ")));
  return TableReader(file, table, what);
}

std::unexpected<Error> TableReader::mistake(std::string_view key, std::string_view message) const {
  return triage::error_at(*file_, has(key) ? table_->get(key)->source() : table_->source(), message);
}

Result<std::string> TableReader::text(std::string_view key, std::optional<std::string> fallback) const {
  if (!has(key) && fallback)
    return *std::move(fallback);
  if (!has(key))
    return mistake(key, fmt::format("{} needs the key '{}'", what_, key));
  const auto value = (*table_)[key].value_exact<std::string>();
  if (!value || value->empty() || !is_line(*value))
    return mistake(key, fmt::format("'{}' takes a line of text in quotes", key));
  return *value;
}

Result<std::string> TableReader::name(std::string_view key, std::optional<std::string> fallback) const {
  RAVEL_LET(word, text(key, std::move(fallback)));
  if (word.size() > max_name_bytes || word.starts_with('-') ||
      word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos)
    return mistake(key, fmt::format("'{}' takes up to {} lower-case letters, digits and dashes, not '{}'", key,
                                    max_name_bytes, word));
  return std::move(word);
}

Result<int64_t> TableReader::number(std::string_view key, int64_t most, int64_t fallback) const {
  const auto value = has(key) ? (*table_)[key].value_exact<int64_t>() : fallback;
  if (!value || *value < 1 || *value > most)
    return mistake(key, fmt::format("'{}' takes a whole number from 1 to {}", key, most));
  return *value;
}

Result<std::vector<std::string>> TableReader::texts(std::string_view key) const {
  const toml::array* list = (*table_)[key].as_array();
  std::vector<std::string> items;
  for (size_t n = 0; list != nullptr && n < list->size(); ++n)
    if (const auto item = (*list)[n].value_exact<std::string>(); item && is_line(*item))
      items.push_back(*item);
  if (has(key) && (list == nullptr || items.size() != list->size()))
    return mistake(key, fmt::format(R"('{}' takes a list of texts of one line each, as in ["one", "two"])", key));
  return items;
}

Result<std::vector<int>> TableReader::numbers(std::string_view key, int most) const {
  const toml::array* list = (*table_)[key].as_array();
  std::vector<int> items;
  for (size_t n = 0; list != nullptr && n < list->size(); ++n)
    if (const auto item = (*list)[n].value_exact<int64_t>(); item && *item >= 1 && *item <= most)
      items.push_back(static_cast<int>(*item));
  if (has(key) && (list == nullptr || items.size() != list->size()))
    return mistake(key, fmt::format("'{}' takes a list of whole numbers from 1 to {}, as in [3]", key, most));
  return items;
}

Result<std::vector<TableReader>> TableReader::tables(std::string_view key, std::string_view heading,
                                                     const std::vector<std::string>& keys) const {
  const toml::array* list = (*table_)[key].as_array();
  if (list == nullptr || !list->is_array_of_tables())
    return mistake(key, fmt::format("{} needs one or more tables headed {}", what_, heading));
  std::vector<TableReader> readers;
  for (const toml::node& item : *list) {
    RAVEL_LET(reader, open(*file_, *item.as_table(), heading, keys));
    readers.push_back(std::move(reader));
  }
  return readers;
}

} // namespace ravel::chain
