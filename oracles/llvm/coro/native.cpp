#include "oracles/llvm/coro/native.h"

#include "oracles/llvm/coro/runtime.h"
#include "oracles/llvm/toolchain/module.h"
#include "support/files.h"
#include "support/text.h"

namespace ravel::coro {
namespace {

using oracles::OrOutcome;
using oracles::Outcome;

OrOutcome<std::string> compile(const Machine& machine, std::string module, uint32_t level) {
  return generate_code(llvm_ir::Toolchain(), llvm_ir::module_artifact(std::move(module)), codegen_for(machine, level));
}

Result<Finished> link_and_run(const Machine& machine, std::initializer_list<std::string_view> objects,
                              uint32_t cpu_seconds) {
  RAVEL_LET(folder, TemporaryFolder::create());
  std::vector<std::string> files;
  for (const std::string_view object : objects) {
    files.push_back((folder.path() / fmt::format("{}.o", files.size())).string());
    RAVEL_TRY(write_file(files.back(), object));
  }
  const std::string program = (folder.path() / "program").string();
  RAVEL_LET(linked, run_command({link_command(machine, files, program)}));
  if (!linked.succeeded())
    return error("{}", trim(linked.errors));
  return run_command({.words = {program}, .cpu_seconds = cpu_seconds});
}

} // namespace

llvm_ir::Codegen codegen_for(const Machine& machine, uint32_t level) {
  return {.target = {std::string(machine.triple), std::string(machine.cpu)}, .level = level};
}

std::vector<std::string> link_command(const Machine& machine, std::span<const std::string> objects,
                                      const std::string& output) {
  std::vector<std::string> words{"ld", "-m", std::string(machine.emulation), "-static", "-o", output};
  words.insert(words.end(), objects.begin(), objects.end());
  return words;
}

OrOutcome<Native> Native::open(const Machine& machine) {
  const auto cannot = [&](std::string why) {
    Outcome outcome = oracles::skipped(fmt::format("this computer cannot link and run {} programs", machine.name));
    outcome.detail = std::move(why);
    return std::unexpected(std::move(outcome));
  };
  auto object = compile(machine, runtime(machine), 1);
  if (!object)
    return cannot(object.error().message);
  const auto tried = link_and_run(machine, {*object}, 1);
  if (!tried)
    return cannot(tried.error().message);
  if (!tried->succeeded())
    return cannot(oracles::tool_failure(*tried).message);
  return Native(machine, *std::move(object));
}

Outcome Native::run(std::string_view object, const Script& script) const {
  const auto finished = link_and_run(*machine_, {object, runtime_}, script.cpu_seconds());
  // The likely cause is a call to a library function that the runtime lacks, which LLVM is free to make.
  if (!finished)
    return oracles::undecided("the program could not be linked and started", finished.error().message);
  return script.judge(*finished);
}

Outcome Native::run_unoptimised(std::string module, const Script& script) const {
  const auto object = compile(*machine_, std::move(module), 0);
  return object ? run(*object, script) : oracles::undecided("a module could not be compiled", object.error().message);
}

} // namespace ravel::coro
