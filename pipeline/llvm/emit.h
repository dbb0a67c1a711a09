#pragma once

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
  /// As IR spells them, such as `noinline` or `"amdgpu-num-vgpr"="24"`.
  std::string kernel_attributes;
  std::string callee_attributes;
};

/// A module that every LLVM from 14 on reads (14 with `-opaque-pointers`), over the buffers of pipeline/buffers.h. It
/// has no undefined behaviour that the case lacks. The case must be verified and have no `yield`.
std::string emit(const ir::Case& subject, const EmitOptions& options = {});

} // namespace ravel::llvm_ir
