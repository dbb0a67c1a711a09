#include "bench/planted/fault.h"

namespace ravel::planted {
namespace {

using enum Theme;

/// Matches a list of eight parameters or more, and captures its last pair of adjacent 32-bit words.
constexpr const char* many_parameters =
    R"(((?:%\w+ = OpFunctionParameter %\w+\n){6,})(%\w+)( = OpFunctionParameter %uint\n)(%\w+)\3)";

std::vector<Fault> vm_faults() {
  const auto fault = [](const char* name, Theme theme, Rewrite rewrite) {
    return Fault{name, theme, "vm", "bytecode", rewrite};
  };
  return {
      fault("vm-third-move-after-suspending", Yields,
            {R"(((?:\w+ = copy \w+\n){2})w\d+ = copy w\d+\n(?=yield))", "$1"}),
      fault("vm-wide-swap-as-two-copies", Flow,
            {R"((d\d+) = copy (d\d+)\n\2 = copy (d\d+)\n\3 = copy \1\n)", "$2 = copy $3\n$3 = copy $2\n"}),
      fault("vm-dead-reference-kept-over-yield", Yields, {R"(drop move r\d+\n(?=(?:.* = copy .*\n){0,8}yield))", ""}),
      fault("vm-sixth-case-lost", Flow, {R"((switch w\d+(?:, \w+: \^\d+){5}), \w+(: \^\d+))", "$1, 123456789$2"}),
  };
}

std::vector<Fault> spirv_faults() {
  // A loop with four phis or more becomes its own continue target.
  const Rewrite continue_not_moved{R"((%\w+)( = OpLabel\n(?:.* = OpPhi .*\n){4,}OpLoopMerge %\w+ )%\w+)", "$1$2$1"};
  return {
      {"glsl-difference-is-sum", Flow, "glsl", std::string(first_of_target), Rewrite{" -(=? )", " +$1"}},
      {"opt-inliner-leaves-continue-target", Declarations, "spirv-opt", "inline-entry-points-exhaustive",
       continue_not_moved},
      {"opt-wrong-phi-on-fifth-edge", Flow, "spirv-opt", "ssa-rewrite",
       Rewrite{R"((= OpPhi %uint(?: %\w+ %\w+){4}) %\w+)", "$1 %uint_0", "%uint_0 ="}},
      {"opt-wide-select-inverted", Flow, "spirv-opt", "if-conversion",
       Rewrite{R"((= OpSelect %ulong %\w+) (%\w+) (%\w+))", "$1 $3 $2"}},
      {"opt-fifth-case-lost", Flow, "spirv-opt", "merge-blocks",
       Rewrite{R"((OpSwitch %\w+ %\w+(?: \d+ %\w+){4}) \d+)", "$1 123456789"}},
      {"opt-constant-on-false-arm-undefined", Poison, "spirv-opt", "ccp",
       Rewrite{R"((%\w+)( = OpSelect %uint %\w+ %\w+ )%uint_\d{2,}\n)", "$1_undef = OpUndef %uint\n$1$2$1_undef\n"}},
      {"driver-first-barrier-dropped", Yields, "vulkan", "driver",
       Rewrite{R"(OpControlBarrier .*\n(?=.* = OpAccessChain .* %(?:posted|returned) (?:.*\n){3,4}OpControlBarrier))",
               ""}},
      {"driver-late-arguments-swapped", SetUp, "vulkan", "driver",
       Rewrite{many_parameters, "$1$4$3$2$3", "OpControlBarrier"}},
      {"driver-high-case-value-lost", Flow, "vulkan", "driver", Rewrite{R"((OpSwitch .*) [34]\d{9} )", "$1 1234567 "}},
      {"backend-continue-target-is-header", Declarations, "llvm-spirv", "spirv",
       Rewrite{R"((%\w+)( = OpLabel\n(?:(?!.*OpLabel).*\n){6,30}OpLoopMerge %\w+ )%\w+)", "$1$2$1"}},
      {"backend-signed-bound-off-by-one", Flow, "llvm-spirv", "spirv", Rewrite{"OpSLessThanEqual", "OpSLessThan"}},
  };
}

std::vector<Fault> llvm_pass_faults() {
  const auto fault = [](const char* name, Theme theme, const char* pass, Rewrite rewrite) {
    return Fault{name, theme, "llvm-cfg", pass, rewrite};
  };
  return {
      fault("cfg-poison-on-used-flow-edge", Poison, "structurizecfg",
            {R"((phi i64 \[ %[\w.]+, %b\d+ \], \[ )%[\w.]+(, %Flow\d* \]\n))", "$1poison$2"}),
      fault("cfg-poison-decides-a-back-edge", Poison, "structurizecfg",
            {R"((phi i1 \[ %[\w.]+, %Flow\d* \], \[ )true(, %LeafBlock\d* \]\n))", "$1poison$2"}),
      fault("cfg-fourth-exit-misrouted", Flow, "unify-loop-exits",
            {R"((%Guard[\w.]* = phi i1 (?:\[[^\]]*\], ){3}\[ )true)", "$1false", "loop.exit.guard"}),
      fault("cfg-wrong-phi-on-sixth-entry-edge", Flow, "fix-irreducible",
            {R"((\.moved\d* = phi i32 (?:\[[^\]]*\], ){5}\[ )%[\w.]+)", "$010"}),
      fault("cfg-case-range-off-by-one", Flow, "lower-switch", {R"((%SwitchLeaf\d* = icmp u)le)", "$1lt"}),
      fault("cfg-third-return-value-lost", Flow, "mergereturn",
            {R"((%UnifiedRetVal = phi i\d+ (?:\[[^\]]*\], ){2}\[ )%[\w.]+)", "$010"}),
      fault("cfg-threaded-edge-value-lost", Flow, "jump-threading",
            {R"(\[ %[\w.]+(, %[\w.]*\.thread\d* \]))", "[ zeroinitializer$1"}),
      fault("cfg-rotated-exit-value-lost", Flow, "loop-rotate",
            {R"((\.lcssa\d* = phi i32 \[ [^,]*, (%[\w.]+) \], \[ )%[\w.]+(?=, (?!\2 )%[\w.]+ \]\n))", "$010"}),
  };
}

std::vector<Fault> amdgpu_faults() {
  const auto fault = [](const char* name, Theme theme, const char* stage, Rewrite rewrite) {
    return Fault{name, theme, "amdgpu", stage, rewrite};
  };
  constexpr const char* kernel = R"((define amdgpu_kernel .*) (#\d+) \{)";
  constexpr const char* call = R"(call .*@f\d)";
  return {
      fault("gpu-exec-not-restored-after-loop-of-several-exits", Flow, "amdgpu",
            {R"((; %loop\.exit\.guard\d*\n(?:;.*\n){0,8})s_or_b\d+ exec.*\n)", "$1"}),
      fault("gpu-wide-lane-mask-not-merged", Flow, "amdgpu",
            {R"(s_and(?:n2|_not1)_b64 (s\[\d+:\d+\]), \1, exec\n)", "s_mov_b64 $1, 0\n"}),
      fault("gpu-partial-wait-dropped", Flow, "amdgpu", {R"(s_waitcnt vmcnt\(2\)\n)", ""}),
      fault("gpu-large-frame-declared-short", Abi, "amdgpu",
            {R"((\.amdhsa_private_segment_fixed_size) \d{3,})", "$1 64"}),
      fault("gpu-stack-argument-misread", SetUp, "amdgpu", {R"((_load_\w+ v\d+, off, .*s32 offset:)4\b)", "$018"}),
      fault("gpu-callee-lane-id-lost-after-link", Abi, "post-link",
            {kernel, R"($1 "amdgpu-no-workitem-id-y" $2 {)", call}),
      fault("gpu-callee-group-id-lost", Abi, "optimized", {kernel, R"($1 "amdgpu-no-workgroup-id-z" $2 {)", call}),
      {"opencl-difference-is-sum", Flow, "opencl", std::string(first_of_target), Rewrite{" -(=? )", " +$1"}},
  };
}

std::vector<Fault> coroutine_faults() {
  return {
      {"coro-late-argument-not-spilled", SetUp, "llvm-coro", "lowered",
       Rewrite{R"(store i\d+ %probe[5-6]\d, ptr %probe\d+\.spill\.addr.*\n)", ""}},
      {"coro-fourth-yield-resumes-at-third", Yields, "llvm-coro", "lowered",
       Rewrite{R"(store i3 3(, ptr %index\.addr))", "store i3 2$1"}},
      {"coro-destroyed-callee-not-freed", Yields, "llvm-coro", "lowered",
       Rewrite{R"((@f\d+\.destroy\(.*\{\n(?:[^}].*\n){0,40}?)(?:tail )?call void @release.*\n)", "$1"}},
      {"iree-yield-moves-one-word-twice", Yields, "iree", "iree-compile",
       Rewrite{R"((vm\.yield \^b\d+\((%v\d+), )%v\d+(, [^:\n]*: i32, i32))", "$1$2$3"}},
      {"iree-branch-moves-one-reference-twice", Flow, "iree", "iree-compile",
       Rewrite{R"((%v\d+), %v\d+( : [^)\n]*!vm\.buffer, !vm\.buffer\)))", "$1, $1$2", "vm.yield \\^"}},
  };
}

} // namespace

std::vector<Fault> text_faults() {
  std::vector<Fault> faults;
  for (const auto& part : {vm_faults(), spirv_faults(), llvm_pass_faults(), amdgpu_faults(), coroutine_faults()})
    faults.insert(faults.end(), part.begin(), part.end());
  return faults;
}

} // namespace ravel::planted
