#include "oracles/amdgpu/expectations.h"
#include "oracles/amdgpu/passing.h"
#include "oracles/amdgpu/reference.h"
#include "oracles/llvm/evaluator/holds.h"
#include "oracles/reproducing/launch_text.h"

namespace ravel::amdgpu {
namespace {

using llvm_ir::Parameter;
using oracles::OrOutcome;
using oracles::Outcome;

size_t round_up(size_t size, size_t alignment) { return (size + alignment - 1) / alignment * alignment; }

/// The first address whose byte is wrong and belongs to the lane. A byte that no lane should touch counts for every
/// lane.
std::optional<uint64_t> wrong_address(const Expectation& expected, const Completion& actual, uint32_t lane) {
  for (uint32_t buffer = 0; buffer < expected.result.buffers.size(); ++buffer)
    for (uint32_t offset = 0; offset < expected.result.buffers[buffer].size(); ++offset)
      if (expected.result.defined[buffer][offset] && expected.accesses.lane(buffer, offset).value_or(lane) == lane &&
          expected.result.buffers[buffer][offset] != static_cast<uint8_t>(actual.buffers[buffer].bytes[offset]))
        return actual.buffers[buffer].address + offset;
  return std::nullopt;
}

/// The buffers as a right run would leave them. The bytes that the IR leaves undefined stay as they are.
std::vector<Buffer> corrected(const Expectation& expected, std::vector<Buffer> buffers) {
  for (size_t n = 0; n < expected.result.buffers.size(); ++n)
    for (size_t offset = 0; offset < buffers[n].bytes.size(); ++offset)
      if (offset >= expected.result.buffers[n].size())
        buffers[n].bytes[offset] = buffer_padding;
      else if (expected.result.defined[n][offset])
        buffers[n].bytes[offset] = static_cast<char>(expected.result.buffers[n][offset]);
  return buffers;
}

std::string in_words(const llvm_ir::Bytes& bytes) {
  oracles::Words words(round_up(bytes.size(), 4) / 4);
  std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(words.data()));
  return oracles::words_in_brief(words);
}

std::string describe_call(const llvm_ir::Signature& signature, const Expectation& expected) {
  const llvm_ir::KernelCall& call = expected.call.call;
  std::string text = fmt::format("Launch {}{}\n", oracles::launch_in_words(call.launch, "work-item"),
                                 call.arguments.empty() ? "." : ", with these 32-bit words:");
  std::string results;
  for (size_t n = 0; n < call.arguments.size(); ++n) {
    const Parameter& parameter = signature.parameters[n];
    text += fmt::format("  {} = {}\n", parameter.name, in_words(call.arguments[n]));
    if (parameter.kind == Parameter::Kind::Pointer &&
        (expected.result.buffers[n] != call.arguments[n] || n + 1 == call.arguments.size()))
      results += fmt::format("  {} = {}\n", parameter.name, in_words(expected.result.buffers[n]));
  }
  return results.empty() ? text : text + "It must leave:\n" + results;
}

Sample as_sample(const llvm_ir::Signature& signature, const Expectation& expected) {
  const auto text = [](const llvm_ir::Bytes& bytes) { return std::string(bytes.begin(), bytes.end()); };
  Sample sample{signature.name, expected.call.call.launch};
  for (size_t n = 0; n < signature.parameters.size(); ++n)
    sample.arguments.push_back({signature.parameters[n].kind == Parameter::Kind::Pointer,
                                text(expected.call.call.arguments[n]), text(expected.result.buffers[n]),
                                expected.result.defined[n]});
  return sample;
}

class UserKernel {
public:
  UserKernel(const oracles::Request& request, Calls calls, Machine& machine, const Chip& chip)
      : request_(request), calls_(std::move(calls)), machine_(machine), chip_(chip) {}

  Outcome evaluate(const oracles::Artifact& module) {
    return each_call([&](const Expectation& expected) {
      return llvm_ir::judge_with_holds([&](llvm_ir::Holds& holds) { return evaluate(module, expected, holds); });
    });
  }

  Outcome execute(const std::string& object, bool logged) {
    Outcome outcome = each_call([&](const Expectation& expected) {
      Dispatch dispatch = make_dispatch(expected, logged);
      return execute(expected, object, dispatch);
    });
    return outcome.passed() ? expectations()->if_all_agree : outcome;
  }

  std::string describe() {
    if (!expectations())
      return "The failure shows in compiling.";
    if (expectations()->settled.size() == 1)
      return describe_call(calls_.signature, expectations()->settled.front());
    std::string text = fmt::format("Ravel calls @{} with each of:\n", calls_.signature.name);
    for (const Expectation& expected : expectations()->settled)
      text += expected.call.settings + "\n";
    return text;
  }

  std::optional<Trial> failing_trial(const std::string& object) {
    if (expectations())
      for (const Expectation& expected : expectations()->settled)
        if (Dispatch dispatch = make_dispatch(expected, false); execute(expected, object, dispatch).failed())
          return Trial{calls_.signature.name, std::move(dispatch), std::bind_front(wrong_address, std::cref(expected))};
    return std::nullopt;
  }

  std::optional<Sample> sample(const std::string& object) {
    const auto is_plain = [](const Parameter& parameter) { return !parameter.is_member && !parameter.is_local(); };
    if (!expectations() || !std::ranges::all_of(calls_.signature.parameters, is_plain))
      return std::nullopt;
    const auto wrong = std::ranges::find_if(expectations()->settled, [&](const Expectation& expected) {
      Dispatch dispatch = make_dispatch(expected, false);
      return execute(expected, object, dispatch).failed();
    });
    return as_sample(calls_.signature,
                     wrong == expectations()->settled.end() ? expectations()->settled.front() : *wrong);
  }

private:
  Outcome evaluate(const oracles::Artifact& module, const Expectation& expected, llvm_ir::Holds& holds) const {
    llvm_ir::KernelCall call = expected.call.call;
    call.holds = &holds;
    const auto actual = llvm_ir::run_kernel(module, call);
    if (!actual)
      return actual.error();
    return compare(expected, [&](size_t buffer, size_t offset) {
      const uint8_t wanted = expected.result.buffers[buffer][offset];
      if (actual->spoiled[buffer][offset])
        return static_cast<uint8_t>(~wanted);
      // The evaluator only guesses at a byte that is frozen or open, so no pass is blamed for one.
      return actual->defined[buffer][offset] ? actual->buffers[buffer][offset] : wanted;
    });
  }

  /// Afterwards, `dispatch` holds the order of waves that failed, if one did.
  Outcome execute(const Expectation& expected, const std::string& object, Dispatch& dispatch) const {
    return machine_.check(object, calls_.signature.name, chip_, dispatch,
                          [&](const Completion& actual) { return judge(expected, object, dispatch, actual); });
  }

  Outcome judge(const Expectation& expected, const std::string& object, const Dispatch& dispatch,
                const Completion& actual) const {
    const auto explain = [&](size_t buffer, size_t offset) {
      return who_stored(machine_, object, calls_.signature.name, chip_, dispatch,
                        dispatch.buffers[buffer].address + offset);
    };
    for (size_t n = 0; n < expected.result.buffers.size(); ++n)
      if (const size_t at =
              actual.buffers[n].bytes.find_first_not_of(buffer_padding, expected.result.buffers[n].size());
          at != std::string::npos)
        return fail(oracles::Kind::Fault, "a store outside the writable buffers", explain(n, at));
    return compare(
        expected, [&](size_t buffer, size_t offset) { return actual.buffers[buffer].bytes[offset]; }, explain);
  }

  /// Evaluates the user's own IR, once.
  const OrOutcome<Expectations>& expectations() {
    if (!expectations_)
      expectations_ = find_expectations(*request_.input.artifact(), calls_);
    return *expectations_;
  }

  /// Judges every call, and gives the first failure, or else the first undecided outcome.
  Outcome each_call(const std::function<Outcome(const Expectation&)>& judge) {
    if (!expectations())
      return expectations().error();
    Outcome worst;
    for (const Expectation& expected : expectations()->settled) {
      Outcome outcome = of_call(judge(expected), expected.call);
      if (outcome.failed())
        return outcome;
      if (worst.passed() && !outcome.passed())
        worst = std::move(outcome);
    }
    return worst;
  }

  Dispatch make_dispatch(const Expectation& expected, bool logged) const {
    const llvm_ir::KernelCall& call = expected.call.call;
    Dispatch dispatch{
        .launch = call.launch,
        .steps = expected.result.steps,
        // Atomics need no fence to be used on both sides of a barrier.
        .promises = {.one_answer = true, .uniform_barriers = true, .fenced_barriers = !expected.result.contested},
        .log = logged ? request_.log : nullptr,
        .corrected = std::bind_front(corrected, std::cref(expected)),
        .is_open = [&defined = expected.result.defined](size_t buffer, size_t offset) {
          return offset < defined[buffer].size() && !defined[buffer][offset];
        }};
    pass_arguments(dispatch, calls_.signature, call.arguments);
    return dispatch;
  }

  Outcome compare(const Expectation& expected, const std::function<uint8_t(size_t, size_t)>& actual,
                  const std::function<std::string(size_t, size_t)>& explain = nullptr) const {
    for (size_t buffer = 0; buffer < expected.result.buffers.size(); ++buffer) {
      const llvm_ir::Bytes& bytes = expected.result.buffers[buffer];
      for (size_t offset = 0; offset < bytes.size(); ++offset) {
        if (!expected.result.defined[buffer][offset] || bytes[offset] == actual(buffer, offset))
          continue;
        uint32_t wanted = 0;
        uint32_t found = 0;
        for (size_t at = offset / 4 * 4; at < std::min((offset / 4 * 4) + 4, bytes.size()); ++at) {
          wanted |= uint32_t{bytes[at]} << (8 * (at % 4));
          found |= uint32_t{actual(buffer, at)} << (8 * (at % 4));
        }
        const auto lane = expected.accesses.lane(buffer, offset);
        Outcome outcome =
            fail(oracles::Kind::WrongResult,
                 fmt::format("{}word {} of {}: expected {:#x}, got {:#x}", lane ? fmt::format("lane {}, ", *lane) : "",
                             offset / 4, calls_.signature.parameters[buffer].name, wanted, found),
                 explain ? explain(buffer, offset) : "");
        outcome.lane = lane;
        return outcome;
      }
    }
    return oracles::pass();
  }

  const oracles::Request& request_;
  Calls calls_;
  Machine& machine_;
  const Chip& chip_;
  std::optional<OrOutcome<Expectations>> expectations_;
};

} // namespace

OrOutcome<Reference> user_reference(const oracles::Request& request, Machine& machine, const Chip& chip) {
  const oracles::ArtifactPtr module = request.input.artifact();
  RAVEL_LET(functions, llvm_ir::signatures(*module));
  auto calls = make_calls(*module, functions, request.settings);
  if (!calls)
    return std::unexpected(oracles::undecided(calls.error().message));
  for (const Parameter& parameter : calls->signature.parameters)
    if (!parameter.can_be_passed)
      return std::unexpected(
          oracles::undecided(fmt::format("Ravel cannot pass an argument of type {}", parameter.type)));
  const auto kernel = std::make_shared<UserKernel>(request, *std::move(calls), machine, chip);
  return Reference{
      .evaluate = [kernel](const oracles::Artifact& module) { return kernel->evaluate(module); },
      .execute = [kernel](const std::string& object, bool logged) { return kernel->execute(object, logged); },
      .describe = [kernel] { return kernel->describe(); },
      .failing_trial = [kernel](const std::string& object) { return kernel->failing_trial(object); },
      .sample = [kernel](const std::string& object) { return kernel->sample(object); },
  };
}

} // namespace ravel::amdgpu
