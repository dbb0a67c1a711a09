#include "oracles/reproducing/replay_note.h"

#include "ir/oracle_choice.h"
#include "ir/parse.h"
#include "oracles/reproducing/script.h"
#include "support/hash.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::oracles {
namespace {

constexpr uint64_t note_version = 1;
constexpr std::string_view choice_tag = "ravel-replay";
constexpr std::string_view case_tag = "ravel-case";
constexpr std::string_view digest_tag = "ravel-code";

/// Takes the first line off the text, with its newline.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

/// What follows the tag, if the line is a comment with that tag. A formatter may have put a blank before the tag.
std::optional<std::string_view> tagged(std::string_view line, Format format, std::string_view tag) {
  for (const std::string_view start : {comment_mark(format), tag}) {
    line = trim(line);
    if (!line.starts_with(start))
      return std::nullopt;
    line.remove_prefix(start.size());
  }
  return line.empty() || line[0] == ' ' ? std::optional(trim(line)) : std::nullopt;
}

/// A digest of the code in a text. Comments, indentation, empty lines and the ends of lines play no part.
std::string code_digest(std::string_view text, Format format) {
  return fmt::format("{:016x}", hash_text(join(split(without_comments(text, format), '\n'), "\n")));
}

Result<ir::OracleChoice> read_choice(std::string_view text) {
  const std::string_view number = text.substr(0, text.find(' '));
  const auto version = parse_unsigned(number);
  if (!version)
    return error("expected the version {} after '{}'", note_version, choice_tag);
  if (*version > note_version)
    return error("the reproducer is in format {}, newer than this Ravel's {}; upgrade Ravel", *version, note_version);
  return ir::parse_oracle_choice(text.substr(number.size()));
}

} // namespace

std::string print(const ReplayNote& note, std::string_view text, Format format) {
  const std::string choice = fmt::format("{} {}", note_version, to_string(note.choice));
  // A setting may be a user's command of several lines, which no comment can hold.
  if (choice.contains('\n'))
    return {};
  std::string comments = as_comments(choice, format, choice_tag);
  if (note.subject)
    comments += as_comments(code_digest(text, format), format, digest_tag) +
                as_comments(InputFile::of(*note.subject).bytes, format, case_tag);
  return comments;
}

Result<std::optional<ReplayNote>> read_replay_note(const InputFile& file) {
  constexpr Format with_comments[] = {Format::LlvmText, Format::SpirvText, Format::Mlir,
                                      Format::Amber,    Format::OpenCl,    Format::Glsl};
  if (std::ranges::count(with_comments, file.format) == 0 || !file.bytes.contains(choice_tag))
    return std::nullopt;
  std::optional<ReplayNote> note;
  std::string_view digest;
  // Every other line stays as an empty one, so that an error in the case has the file's own line number.
  std::string subject;
  for (std::string_view rest = without_bom(file.bytes); !rest.empty(); subject += '\n') {
    const std::string_view line = take_line(rest);
    subject += tagged(line, file.format, case_tag).value_or("");
    digest = tagged(line, file.format, digest_tag).value_or(digest);
    if (const auto text = tagged(line, file.format, choice_tag)) {
      auto choice = read_choice(*text);
      if (!choice)
        return error("{}:{}: {}", file.name, std::ranges::count(subject, '\n') + 1, choice.error().message);
      note = {*std::move(choice)};
    }
  }
  if (note && digest == code_digest(file.bytes, file.format)) {
    RAVEL_LET(parsed, ir::parse_valid_case(subject, file.name));
    note->subject = std::move(parsed);
  }
  return note;
}

} // namespace ravel::oracles
