#include "oracles/iree/toolchain.h"

#include "support/text.h"

#include <algorithm>
#include <charconv>

namespace ravel::iree {
namespace {

using oracles::fail;
using oracles::Kind;

// From IREE's bytecode format.
constexpr char block_opcode = 0x79;
constexpr char branch_opcode = 0x56;
constexpr char yield_opcode = 0x5d;

template <class Number>
std::optional<Number> leading_number(std::string_view text, int base) {
  Number number = 0;
  const auto status = std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number, base).ec;
  return status == std::errc() ? std::optional(number) : std::nullopt;
}

/// Ten times what the compiler usually needs, and more.
uint32_t compile_seconds(std::string_view mlir) { return static_cast<uint32_t>(3 + (mlir.size() / 40'000)); }

/// An instruction, by its offset in the bytecode of all functions.
struct Landmark {
  size_t offset;
  char opcode;
};

/// The block markers and the yields in a listing from iree-dump-module. It has a table of rows such as
/// `1 | 00000038 | ...`, and then the functions in the same order, with lines such as `[00000008]^bb1:`.
std::vector<Landmark> find_landmarks(std::string_view listing) {
  std::vector<size_t> starts;
  size_t functions = 0;
  std::vector<Landmark> landmarks;
  for (const std::string& line : split(listing, '\n')) {
    const std::string_view text = line;
    if (text.starts_with("vm.func ")) {
      ++functions;
    } else if (functions == 0) {
      const std::vector<std::string> cells = split(text, '|');
      if (cells.size() > 2 && cells[0] == std::to_string(starts.size()))
        starts.push_back(leading_number<size_t>(cells[1], 16).value_or(0));
    } else if (text.starts_with('[') && functions <= starts.size()) {
      const size_t offset = starts[functions - 1] + leading_number<size_t>(text.substr(1), 16).value_or(0);
      if (text.contains("]^bb"))
        landmarks.push_back({offset, block_opcode});
      else if (text.contains("]  vm.yield "))
        landmarks.push_back({offset, yield_opcode});
    }
  }
  return landmarks;
}

/// An error reads `FILE:LINE: CODE; what; where`, and a stack of the module's functions follows.
std::string status_message(std::string_view errors) {
  const std::vector<std::string> parts = split(first_line(errors), ';');
  if (parts.empty())
    return "the run failed";
  const std::string code = parts[0].substr(parts[0].rfind(' ') + 1);
  return parts.size() == 1 ? code : code + ": " + parts[1];
}

} // namespace

Result<Toolchain> Toolchain::open(const oracles::Tools& tools) {
  Toolchain toolchain(tools.iree.empty() ? Path(tools.optional_targets) / "iree" / "bin" : Path(tools.iree));
  for (const char* program : {"iree-compile", "iree-opt", "iree-dump-module", "iree-run-module"})
    if (std::error_code ignored; !std::filesystem::exists(toolchain.folder_ / program, ignored))
      return error("{} is not in {}: run `scripts/get iree`, or name your own build with --iree BINDIR", program,
                   toolchain.folder_.string());
  RAVEL_LET(finished, run_command({{toolchain.folder_ / "iree-compile", "--version"}}));
  if (!finished.succeeded())
    return error("iree-compile --version failed: {}", first_line(finished.errors));
  constexpr std::string_view marker = "IREE compiler version ";
  const size_t start = finished.output.find(marker);
  const std::string line =
      start == std::string::npos ? "(unknown)" : first_line(finished.output.substr(start + marker.size()));
  toolchain.version_ = "IREE " + line.substr(0, line.find(' '));
  return toolchain;
}

OrOutcome<Finished> Toolchain::run_tool(Command command) const {
  command.words[0] = folder_ / command.words[0];
  auto finished = run_command(command);
  if (!finished)
    return std::unexpected(oracles::undecided("an IREE tool could not be started", finished.error().message));
  return *std::move(finished);
}

OrOutcome<std::string> Toolchain::compile(const std::string& mlir) const {
  RAVEL_LET(finished, run_tool({{"iree-compile", "--compile-mode=vm", "--mlir-disable-threading",
                                 "--mlir-print-op-on-diagnostic=false", "-"},
                                mlir,
                                compile_seconds(mlir)}));
  if (finished.succeeded())
    return std::move(finished.output);
  if (finished.end == Finished::End::Exited) {
    // With no passes, iree-opt only parses and verifies.
    RAVEL_LET(parsed, run_tool({{"iree-opt"}, mlir}));
    if (parsed.end == Finished::End::Exited && !parsed.succeeded())
      return std::unexpected(
          oracles::internal("IREE refuses the module: " + oracles::crash_message(parsed.errors), parsed.errors));
  }
  return std::unexpected(oracles::tool_failure(finished));
}

OrOutcome<std::string> Toolchain::yields_to_branches(std::string module) const {
  RAVEL_LET(finished, run_tool({{"iree-dump-module", "--output=all", "--bytecode_offsets", "/dev/stdin"}, module}));
  if (!finished.succeeded())
    return std::unexpected(oracles::undecided("iree-dump-module failed", finished.errors));
  const std::vector<Landmark> landmarks = find_landmarks(finished.output);

  // The listing does not say where the bytecode starts in the file, but only one place has all its landmarks.
  std::vector<size_t> bases;
  for (size_t base = 0; base < module.size() && bases.size() < 2; ++base)
    if (std::ranges::all_of(landmarks, [&](const Landmark& landmark) {
          return base + landmark.offset < module.size() && module[base + landmark.offset] == landmark.opcode;
        }))
      bases.push_back(base);
  if (bases.size() != 1)
    return std::unexpected(oracles::undecided("the yields could not be found in IREE's bytecode"));
  for (const Landmark& landmark : landmarks)
    if (landmark.opcode == yield_opcode)
      module[bases[0] + landmark.offset] = branch_opcode;
  return module;
}

OrOutcome<std::vector<uint64_t>> Toolchain::run(const std::string& module, std::string_view function,
                                                uint32_t cpu_seconds) const {
  RAVEL_LET(finished,
            run_tool({{"iree-run-module", "--module=-", fmt::format("--function={}", function)}, module, cpu_seconds}));
  if (finished.end == Finished::End::Exited && finished.code != 0)
    return std::unexpected(fail(Kind::Fault, status_message(finished.errors), finished.errors));
  if (!finished.succeeded())
    return std::unexpected(oracles::tool_failure(finished));

  // A list prints as `result[0]: vm.list`, and then `child_list[0]: i64=-5` for each element.
  if (!finished.output.contains("vm.list"))
    return std::unexpected(fail(Kind::Fault, "the export returned no list", finished.output));
  constexpr std::string_view marker = ": i64=";
  std::vector<uint64_t> list;
  std::string_view rest = finished.output;
  for (size_t at = rest.find(marker); at != std::string_view::npos; at = rest.find(marker)) {
    rest.remove_prefix(at + marker.size());
    const std::optional<int64_t> number = leading_number<int64_t>(rest, 10);
    if (!number)
      return std::unexpected(
          oracles::undecided("iree-run-module printed a list that Ravel cannot read", finished.output));
    list.push_back(static_cast<uint64_t>(*number));
  }
  return list;
}

} // namespace ravel::iree
