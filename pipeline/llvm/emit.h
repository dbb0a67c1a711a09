#pragma once

#include "pipeline/buffers.h"
#include "pipeline/llvm/function_writer.h"

namespace ravel::llvm_ir {

enum class Flavour : uint8_t {
  /// For any target: `void @kernel(ptr %input, ptr %trace, i32 %lane)` runs one lane.
  Generic,
  /// `amdgpu_kernel void @kernel(ptr addrspace(1) %input, ptr addrspace(1) %trace)`, for the case's own launch.
  Amdgpu,
};

enum class Linkage : uint8_t { Internal, Hidden };

/// For link-time optimisation, the kernel and its callees can be modules of their own. The callees are then hidden.
enum class Part : uint8_t { Whole, Kernel, Callees };

constexpr std::string_view kernel_name = "kernel";

struct EmitOptions {
  Flavour flavour = Flavour::Generic;
  Values values = Values::Phis;
  Linkage callees = Linkage::Internal;
  Part part = Part::Whole;
  /// Function attributes as IR spells them, such as `noinline` or `"amdgpu-num-vgpr"="24"`.
  std::string kernel_attributes;
  std::string callee_attributes;
  WaveSpelling waves;
};

/// A module that every LLVM from 14 on reads (14 with `-opaque-pointers`), over the buffers of pipeline/buffers.h. It
/// has no undefined behaviour that the case lacks. The case must be verified and have no `yield`.
/// Only the AMDGPU flavour takes lanes that interact, and wave ops need LLVM 19. Given `plain`,
/// it has plain stores in the place of the trace.
std::string emit(const ir::Case& subject, const EmitOptions& options = {}, pipeline::PlainOutput* plain = nullptr);

constexpr std::string_view lane_function_name = "test";

/// Where a lane's function finds the ids and the input words that the case reads.
enum class LaneInputs : uint8_t { Parameters, Globals };

struct LaneFunction {
  std::string module;
  std::vector<uint32_t> arguments;
};

/// Emits one lane of a case as an ordinary function, which returns the result. The case must be one that `emit` takes.
/// Each `emit` op stores to a global variable of its own. The flavour only says where the stack is.
LaneFunction emit_lane(const ir::Case& subject, uint32_t lane, const EmitOptions& options, LaneInputs inputs);

} // namespace ravel::llvm_ir
