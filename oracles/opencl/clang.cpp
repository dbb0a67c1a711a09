#include "oracles/opencl/clang.h"

#include "oracles/opencl/builtins.h"
#include "support/replace.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace ravel::opencl {
namespace {

/// None of these options changes the code. A file may have come from a stranger, and `#pragma clang __debug` would let
/// it end Clang in any way.
constexpr const char* quiet_words[] = {"-w", "-fno-crash-diagnostics", "-Xclang", "-disable-pragma-debug-crash"};

/// The `bin/clang` in each folder of `parent` that is named after LLVM, the newest first.
std::vector<Path> clangs_in(const Path& parent) {
  std::set<Path, std::greater<>> found;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(parent, unreadable))
    if (entry.path().filename().string().starts_with("llvm-"))
      found.insert(entry.path() / "bin/clang");
  return {found.begin(), found.end()};
}

/// The driver outlives a crash of the compiler within it, and reports that as an error of its own. This gives the way
/// in which the compiler itself ended.
Finished without_driver(Finished finished) {
  constexpr std::string_view status_words = "with exit code ";
  constexpr uint64_t first_for_signals = 128;
  const size_t start = finished.errors.find("error: clang frontend command failed");
  if (start == std::string::npos)
    return finished;
  const std::string report = first_line(finished.errors.substr(start));
  finished.errors.resize(finished.errors.rfind('\n', start) + 1);
  const size_t at = report.find(status_words);
  const std::string rest = at == std::string::npos ? "" : report.substr(at + status_words.size());
  if (const auto status = parse_unsigned(rest.substr(0, rest.find(' '))); status > first_for_signals) {
    finished.end = Finished::End::Signalled;
    finished.code = static_cast<int>(*status - first_for_signals);
  }
  return finished;
}

} // namespace

Unit Unit::of_source(std::string_view source, std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; }, '?');
  return {fmt::format("#line 1 \"<builtins>\"\n{}#line 1 \"{}\"\n{}", builtins_for(source), name, without_bom(source))};
}

Result<std::string> Clang::release_number() const {
  const auto finished = toolchain_.launch({{program_, "--version"}});
  if (!finished)
    return error("{}", finished.error().detail);
  constexpr std::string_view marker = "clang version ";
  const size_t position = finished->output.find(marker);
  if (position == std::string::npos)
    return error("`{} --version` names no version of Clang. {}", program_.string(), first_line(finished->errors));
  const std::string rest = first_line(finished->output.substr(position + marker.size()));
  return rest.substr(0, rest.find(' '));
}

oracles::OrOutcome<Finished> Clang::run(const Unit& unit, std::vector<std::string> options, Output output) const {
  Command command{std::move(options), unit.text};
  command.words.insert(command.words.begin(), program_);
  std::ranges::move(words_for(output), std::back_inserter(command.words));
  command.words.insert(command.words.end(), std::begin(quiet_words), std::end(quiet_words));
  command.words.insert(command.words.end(), {"-o", "-", "-x", unit.is_source ? "cl" : "ir", "-"});
  RAVEL_LET(finished, toolchain_.launch(std::move(command)));
  if (finished.succeeded())
    return std::move(finished);
  // Clang's wording is changed to llc's, so that one bug has one message whichever program meets it.
  finished.errors = replace_all(finished.errors, "fatal error: error in backend:", "LLVM ERROR:");
  return std::unexpected(llvm_ir::llvm_tool_failure(without_driver(std::move(finished))));
}

oracles::OrOutcome<std::string> Clang::compile(const Unit& unit, std::vector<std::string> options,
                                               Output output) const {
  RAVEL_LET(finished, run(unit, std::move(options), output));
  return std::move(finished.output);
}

std::vector<std::string> words_for(Clang::Output output) {
  switch (output) {
  case Clang::Output::Unoptimized:
    return {"-S", "-emit-llvm", "-fno-discard-value-names", "-Xclang", "-disable-llvm-passes"};
  case Clang::Output::Optimized:
    return {"-S", "-emit-llvm"};
  case Clang::Output::Assembly:
    return {"-S"};
  case Clang::Output::Object:
    return {"-c"};
  }
  std::unreachable();
}

bool is_rejection(const oracles::Outcome& failure) {
  return failure.failed() && failure.kind == oracles::Kind::Crash && failure.message.starts_with("error:") &&
         !failure.detail.contains("Stack dump");
}

std::vector<Path> other_clangs(const Path& own, const std::string& optional_targets) {
  std::vector<Path> programs{Path(llvm_ir::Toolchain().tool_folders().front()) / "clang"};
  for (const Path parent : {optional_targets.c_str(), "/usr/lib"})
    std::ranges::move(clangs_in(parent), std::back_inserter(programs));
  std::error_code absent;
  // A program that is not there has an empty real path.
  std::set<Path> seen{{}, canonical(own, absent)};
  std::erase_if(programs, [&](const Path& program) { return !seen.insert(canonical(program, absent)).second; });
  return programs;
}

} // namespace ravel::opencl
