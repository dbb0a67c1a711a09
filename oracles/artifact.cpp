#include "oracles/artifact.h"

#include "ir/print.h"
#include "support/assert.h"

namespace ravel::oracles {
namespace {

class BytesArtifact final : public Artifact {
public:
  BytesArtifact(Format format, std::string bytes) : format_(format), bytes_(std::move(bytes)) {}
  Format format() const override { return format_; }
  std::string bytes() const override { return bytes_; }

private:
  Format format_;
  std::string bytes_;
};

struct CaseArtifact final : Artifact {
  explicit CaseArtifact(ir::Case held) : subject(std::move(held)) {}
  Format format() const override { return Format::Case; }
  std::string bytes() const override { return ir::print(subject); }

  ir::Case subject;
};

} // namespace

std::string_view extension(Format format) {
  constexpr std::string_view extensions[] = {".rvl",  ".rvb",  ".ll",    ".bc", ".spv",  ".spvasm", ".o",
                                             ".mlir", ".vmfb", ".amber", ".cl", ".comp", ".bin"};
  return extensions[static_cast<size_t>(format)];
}

ArtifactPtr make_artifact(Format format, std::string bytes) {
  RAVEL_ASSERT(format != Format::Case);
  return std::make_unique<BytesArtifact>(format, std::move(bytes));
}

ArtifactPtr make_artifact(ir::Case subject) { return std::make_unique<CaseArtifact>(std::move(subject)); }

const ir::Case& as_case(const Artifact& artifact) {
  RAVEL_ASSERT(artifact.format() == Format::Case);
  return static_cast<const CaseArtifact&>(artifact).subject;
}

} // namespace ravel::oracles
