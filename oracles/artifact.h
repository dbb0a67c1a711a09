#pragma once

#include "ir/case.h"

#include <memory>
#include <string>

namespace ravel::oracles {

enum class Format : uint8_t {
  Case,
  Bytecode,
  LlvmText,
  LlvmBitcode,
  Spirv,
  SpirvText,
  /// An ELF object, for a GPU or the host.
  Object,
  Mlir,
  IreeModule,
  /// A script for Amber, which runs shaders on Vulkan.
  Amber,
  /// OpenCL C.
  OpenCl,
  /// A compute shader in Vulkan's GLSL.
  Glsl,
  /// A format that only another project's tool reads, such as WGSL. The artifact itself gives the file extension.
  Other,
};

/// The format's file extension, with its dot, as in `.rvl`.
std::string_view extension(Format format);

/// What one stage hands to the next. An oracle may derive its own, to keep a parsed module between its stages, but
/// each stage must also accept plain bytes of that format: users' files and planted faults arrive that way.
class Artifact {
public:
  virtual ~Artifact() = default;
  virtual Format format() const = 0;
  /// The contents of a file in that format.
  virtual std::string bytes() const = 0;
  /// The artifact as a person reads it. For a binary format, that is its disassembly.
  virtual std::string text() const { return bytes(); }
  virtual std::string file_extension() const { return std::string(extension(format())); }
};
using ArtifactPtr = std::unique_ptr<Artifact>;

ArtifactPtr make_artifact(Format format, std::string bytes);
ArtifactPtr make_artifact(ir::Case subject);
/// The case in an artifact that was made from one.
const ir::Case& as_case(const Artifact& artifact);

} // namespace ravel::oracles
