#pragma once

#include "oracles/amdgpu/reference.h"
#include "oracles/opencl/options.h"

namespace ravel::opencl {

/// A program in C that makes the call on an OpenCL driver, with the source in `repro.cl`, and checks what it leaves in
/// its buffers. There is none for a call with no buffer to check, or one that OpenCL cannot make.
std::optional<oracles::Attachment> host_program(const amdgpu::Sample& sample, const Options& options);

/// The command that builds and runs the host program.
std::string host_command(const Options& options);

} // namespace ravel::opencl
