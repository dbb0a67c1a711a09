#include "harness/commands/fuzzer_input.h"

#include "fuzzers/targets/inputs/codec.h"
#include "fuzzers/targets/inputs/failure_log.h"
#include "harness/commands/other_formats.h"
#include "harness/commands/terminal.h"
#include "harness/workers/fuzzer_binary.h"
#include "ir/parse.h"

#include <algorithm>

namespace ravel::harness {
namespace {

using oracles::Format;

/// Whether libFuzzer, AFL++ or ClusterFuzz would have named a file so.
bool has_fuzzers_name(const Path& path) {
  constexpr std::string_view starts[] = {
      "crash-", "timeout-", "oom-", "leak-", "slow-unit-", "id:", "id_", "minimized-from-", "clusterfuzz-"};
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return path.filename().string().starts_with(start); });
}

/// The target whose program is named last in the path, as `llvm-cfg` for `llvm_cfg_fuzzer`. It is empty if there is
/// none.
std::string target_in(const Path& path, Registry registry) {
  std::string spelled = std::filesystem::absolute(path).string();
  std::ranges::replace(spelled, '_', '-');
  const std::string_view before = std::string_view(spelled).substr(0, spelled.rfind("-fuzzer") + 1);
  std::vector<std::string> names{"case-parser", "bytecode", "spirv-reader", "code-object"};
  for (const oracles::OracleInfo& info : registry)
    names.push_back(info.name);
  const auto found = std::ranges::find_if(names, [&](const std::string& name) {
    return before.ends_with("/" + name + "-") || before.ends_with("-" + name + "-");
  });
  return found == names.end() ? "" : *found;
}

Result<std::string> decode_here(const std::string& oracle, const InputFile& input, const OracleOptions& options,
                                Registry registry) {
  RAVEL_LET(pool_options, options.pool());
  // The selection names no tools and no settings, since a fuzz target uses the library that it links and draws its own
  // settings.
  const Reply reply =
      Pool(registry, pool_options).run({.task = Job::Task::Decode, .selection = {{oracle}}, .input = input});
  if (reply.refusal || !reply.outcome.passed())
    return error("{}", reply.refusal ? reply.refusal->message : reply.outcome.message);
  return reply.text;
}

Result<Loaded> load_input(const std::string& target, InputFile input, const OracleOptions& options, Registry registry) {
  if (target == "case-parser" || target == "spirv-reader")
    return load_as(target == "case-parser" ? Format::Case : Format::Spirv, std::move(input.bytes), input.name);
  if (target == "bytecode")
    return load_as(Format::Bytecode, fuzzers::decode_bytecode(input.bytes), input.name);
  if (target == "code-object")
    return error(
        "{}: no oracle takes a code object; run code_object_fuzzer on it, and shrink it with -minimize_crash=1",
        input.name);
  RAVEL_LET(tools, options.tools(registry));
  const Result<std::string> text = tools.fuzzer.empty() ? decode_here(target, input, options, registry)
                                                        : decode_with_fuzzer(tools.fuzzer, input.bytes);
  if (!text)
    return error("{}: {}", input.name, text.error().message);
  return load_as(Format::Case, *text, input.name);
}

Result<Loaded> load_unnamed_format(const Path& path, std::string target, const OracleOptions& options,
                                   Registry registry) {
  RAVEL_LET(bytes, read_file(path));
  if (const auto logged = fuzzers::logged_case(bytes))
    return load_as(Format::Case, *logged, path.string() + " (its case)");
  const bool is_text = std::ranges::none_of(bytes, [](unsigned char c) { return c < '\t'; });
  if (is_text &&
      (bytes.contains("ERROR: libFuzzer") || bytes.contains("ASSERTION FAILED") || bytes.contains("SUMMARY: ")))
    return error("{}: this log holds no whole case; give the fuzzer's input instead", path.string());

  const bool has_binary = !target.empty();
  if (!has_binary)
    target = target_in(path, registry);
  const auto parsed = ir::parse_case(bytes, path.string());
  // Any bytes mean some case, so a mistyped or unknown file must not get that far.
  if (!parsed && !has_fuzzers_name(path))
    RAVEL_TRY(refuse_other_format(path));
  const bool from_fuzzer = !target.empty() || has_fuzzers_name(path) || (!is_text && !parsed);
  const bool too_new = !parsed && !has_binary && ir::is_newer_case(bytes);
  if (!from_fuzzer || too_new || (parsed && (target.empty() || (parsed->oracle && parsed->oracle->name == target))))
    return load(path);

  RAVEL_LET(selections, options.selections(registry));
  if (target.empty() && options.named() && selections.size() == 1)
    target = selections[0].choice.name;
  if (target.empty())
    return error("{}: this is no case, and its name does not say which fuzz target it is for; name that with --oracle "
                 "NAME or --fuzzer BINARY",
                 path.string());
  if (!parsed && find_oracle(registry, target))
    fmt::print(stderr, "{}: no case, so taken as the choices of {}'s generator{}\n", printable(path.string()), target,
               has_binary ? "" : "; if another version of Ravel made it, use --fuzzer");
  return load_input(target, {.bytes = std::move(bytes), .name = path.string()}, options, registry);
}

} // namespace

Result<Loaded> load_with_fuzzer_inputs(const Path& path, const OracleOptions& options, Registry registry) {
  RAVEL_LET(tools, options.tools(registry));
  RAVEL_LET(binary, tools.fuzzer.empty() ? FuzzerBinary() : describe_fuzzer(tools.fuzzer));
  std::error_code status;
  RAVEL_LET(loaded, std::filesystem::is_directory(path, status) || named_format(path)
                        ? load(path)
                        : load_unnamed_format(path, binary.oracle, options, registry));
  if (!binary.oracle.empty() && (!loaded.oracle || loaded.oracle->name != binary.oracle))
    loaded.oracle = {binary.oracle};
  return std::move(loaded);
}

} // namespace ravel::harness
