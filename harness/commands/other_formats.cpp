#include "harness/commands/other_formats.h"

#include "harness/commands/loaded.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness {
namespace {

struct OtherFormat {
  /// The format's extensions, with blanks between them.
  std::string_view extensions;
  std::string_view name;
  std::string_view advice;
};

constexpr OtherFormat other_formats[] = {
    {".mir", "LLVM's machine IR", "give the IR that it was made from"},
    {".s .asm .ptx", "assembly", "give the IR that it was made from"},
    {".o .co .hsaco .so .elf", "machine code", "give the IR that it was made from"},
    {".hip .cu", "HIP or CUDA", "compile it with --offload-device-only -emit-llvm first"},
    {".c .cc .cpp .cxx", "C or C++", "compile it with -emit-llvm first"},
    {".hlsl .wgsl .slang .metal", "this shading language", "compile it to SPIR-V first"},
    {".glsl", "GLSL with no stage in its name", "call it .comp, .vert or .frag"},
    {".geom .tesc .tese .mesh .task .rgen", "this stage's GLSL", "compile it with glslang -V first"},
};

} // namespace

Result<> refuse_other_format(const Path& path, bool any_extension) {
  const std::string extension = lower_extension(path);
  const auto* known = std::ranges::find_if(other_formats, [&](const OtherFormat& format) {
    return std::ranges::count(split(format.extensions, ' '), extension) != 0;
  });
  constexpr std::string_view taken =
      "It takes .rvl, .rvb, .ll, .bc, .cl, .spv, .spvasm, .comp, .vert, .frag and .amber files";
  if (named_format(path))
    return {};
  if (known != std::end(other_formats))
    return error("{}: Ravel does not take {} ({}); {}. {}", path.string(), known->name, extension, known->advice,
                 taken);
  if (any_extension && !extension.empty())
    return error("{}: this is no case, and Ravel does not take {} files. {}", path.string(), extension, taken);
  return {};
}

} // namespace ravel::harness
