#include "harness/report/html.h"

#include "harness/printable/printable.h"

#include <cctype>

namespace ravel::harness::report {

std::string escape(std::string_view text) {
  std::string escaped;
  for (const unsigned char c : printable(text))
    if (std::string_view("&<>\"'").contains(static_cast<char>(c)))
      escaped += fmt::format("&#{};", c);
    else
      escaped += static_cast<char>(c);
  return escaped;
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text)
    if (std::isalnum(c) != 0 || std::string_view("-._/=,").contains(static_cast<char>(c)))
      encoded += static_cast<char>(c);
    else
      encoded += fmt::format("%{:02X}", c);
  return encoded;
}

} // namespace ravel::harness::report
