#include "harness/commands/loaded.h"

#include "harness/commands/other_formats.h"
#include "harness/findings/finding_folder.h"
#include "ir/parse.h"
#include "oracles/reproducing/replay_note.h"
#include "pipeline/vm/lift.h"

#include <algorithm>

namespace ravel::harness {
namespace {

using oracles::Format;

Result<Loaded> load_file(const Path& path) {
  RAVEL_LET(bytes, read_file(path));
  // A case may have any name, and one with a mistake deserves the parser's own message.
  if (!bytes.contains("func @") && !ir::is_newer_case(bytes))
    RAVEL_TRY(refuse_other_format(path, true));
  // The shader's stage is added to the text, so that it is still known if the file is stored under another name.
  if (const std::string ending = lower_extension(path); ending == ".vert" || ending == ".frag")
    bytes += fmt::format("\n#pragma shader_stage({})\n", ending == ".vert" ? "vertex" : "fragment");
  return load_as(named_format(path).value_or(Format::Case), std::move(bytes), path.string());
}

Error unfinished(const Loaded& loaded) {
  return {fmt::format("{}: a lane of this bytecode does not finish, so it is no case; only the vm oracle takes it",
                      loaded.input.name)};
}

/// Source code that is given to a compiler's oracle goes to the oracle that has a front end before that compiler.
Result<> add_front_end(ir::OracleChoice& choice, const Loaded& loaded, Registry registry) {
  const oracles::OracleInfo& info = *find_oracle(registry, choice.name).value();
  if (loaded.for_oracle(info) || info.from_source == nullptr)
    return {};
  for (const ir::OracleChoice& other : info.from_source(with_fallbacks(choice.settings, info.settings)))
    if (const auto front = find_oracle(registry, other.name); front && loaded.for_oracle(**front)) {
      choice.name = other.name;
      if (const auto valid = validate(choice, (*front)->settings); !valid)
        return error("{}: {} takes it through {}: {}", loaded.input.name, info.name, other.name, valid.error().message);
      break;
    }
  return {};
}

} // namespace

std::optional<InputFile> Loaded::for_oracle(const oracles::OracleInfo& info) const {
  if (std::ranges::count(info.formats, input.format) + std::ranges::count(info.formats_if_chosen, input.format) != 0)
    return input;
  return subject ? std::optional(InputFile::of(*subject)) : std::nullopt;
}

std::optional<Format> named_format(const Path& path) {
  const std::string ending = lower_extension(path);
  if (ending == ".vert" || ending == ".frag")
    return Format::Glsl;
  for (Format format : {Format::Case, Format::Bytecode, Format::LlvmText, Format::LlvmBitcode, Format::Spirv,
                        Format::SpirvText, Format::Mlir, Format::Amber, Format::OpenCl, Format::Glsl})
    if (ending == extension(format))
      return format;
  return std::nullopt;
}

Result<Loaded> load_as(Format format, std::string bytes, const std::string& name) {
  if (format == Format::Case) {
    RAVEL_LET(subject, ir::parse_valid_case(bytes, name));
    return Loaded{{Format::Case, InputFile::of(subject).bytes, name}, subject, subject.oracle};
  }
  if (format != Format::Bytecode) {
    Loaded loaded{{format, std::move(bytes), name}};
    RAVEL_LET(note, read_replay_note(loaded.input));
    if (note && note->subject)
      return Loaded{{Format::Case, InputFile::of(*note->subject).bytes, name}, note->subject, note->choice};
    if (note)
      loaded.oracle = note->choice;
    return loaded;
  }
  RAVEL_LET(lifted, vm::lift(bytes, name));
  // Bytecode that does not finish is no case, but the VM must still run it cleanly.
  const bool finishes = ir::run(lifted).has_value();
  return Loaded{{Format::Bytecode, std::move(bytes), name}, finishes ? std::optional(std::move(lifted)) : std::nullopt};
}

Result<Loaded> load(const Path& path) {
  if (std::error_code status; !std::filesystem::is_directory(path, status)) {
    RAVEL_LET(loaded, load_file(path));
    if (auto finding = read_finding(path.parent_path()); finding && finding->reduced_file == path.filename())
      loaded.finding = *std::move(finding);
    return std::move(loaded);
  }
  RAVEL_LET(finding, read_finding(path));
  RAVEL_LET(loaded, load_file(path / finding.reduced_file));
  if (finding.selection.choice.name != user_predicate_name)
    loaded.oracle = finding.selection.choice;
  loaded.finding = std::move(finding);
  return std::move(loaded);
}

Result<ir::Case> load_case(const Path& path) {
  RAVEL_LET(loaded, load(path));
  if (!loaded.subject && loaded.input.format == Format::Bytecode)
    return std::unexpected(unfinished(loaded));
  if (!loaded.subject)
    return error("{}: this command takes a case or bytecode, and no {} file", loaded.input.name,
                 extension(loaded.input.format));
  return *std::move(loaded.subject);
}

Result<std::vector<Selection>> select_for(const Loaded& loaded, const OracleOptions& options, Registry registry) {
  auto selections = options.selections(registry, loaded.oracle);
  if (!selections && loaded.finding && !options.named() && !loaded.finding->selection.tools.target_files.empty())
    return error("{}: it was found with a target file, {}; name yours with --target", loaded.input.name,
                 loaded.finding->selection.tools.target_files[0]);
  if (!selections)
    return error("{}: {}", loaded.input.name, selections.error().message);
  if (options.named())
    for (Selection& selection : *selections)
      RAVEL_TRY(add_front_end(selection.choice, loaded, registry));
  const auto cannot_take = [&](const Selection& selection) {
    const oracles::OracleInfo& info = *find_oracle(registry, selection.choice.name).value();
    const bool is_chosen = options.named() || loaded.oracle;
    return !loaded.for_oracle(info) ||
           (!is_chosen && std::ranges::count(info.formats_if_chosen, loaded.input.format) != 0);
  };
  const size_t dropped = std::erase_if(*selections, cannot_take);
  if (!selections->empty() && (dropped == 0 || !options.named()))
    return selections;
  if (loaded.input.format == Format::Bytecode)
    return std::unexpected(unfinished(loaded));
  if (loaded.input.format == Format::Mlir || (loaded.oracle && !options.named()))
    return error("{}: Ravel checks such a file only as its own reproducer, unedited; run its RUN: lines instead",
                 loaded.input.name);
  return error("{}: {} {} files; see 'ravel oracles'", loaded.input.name,
               options.named() ? "an oracle that you named does not take" : "no oracle in this build takes",
               extension(loaded.input.format));
}

} // namespace ravel::harness
