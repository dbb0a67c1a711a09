#include "oracles/glsl/front/taking_source.h"

#include "oracles/glsl/front/shader_file.h"

#include <algorithm>

namespace ravel::glsl {
namespace {

using namespace oracles;

class SourceTaker final : public Oracle {
public:
  SourceTaker(std::unique_ptr<Oracle> inner, Tools tools) : inner_(std::move(inner)), tools_(std::move(tools)) {}

  std::string version() const override { return inner_->version(); }
  Release release() const override { return inner_->release(); }
  CodeFiles code() const override { return inner_->code(); }
  Result<> offers(const std::string& key, const std::string& value) const override {
    return inner_->offers(key, value);
  }
  Settings draw(Choices& choices, Settings given) const override { return inner_->draw(choices, std::move(given)); }
  Source source(const Settings& settings) const override { return inner_->source(settings); }
  ir::Limits limits(const Settings& settings) const override { return inner_->limits(settings); }
  size_t batch_size() const override { return inner_->batch_size(); }
  std::vector<bool> screen(std::span<const Request* const> batch) override { return inner_->screen(batch); }

  Result<> admit(const Request& request) override {
    if (request.input.format != Format::Glsl)
      return inner_->admit(request);
    RAVEL_LET(module, compiled(request));
    return inner_->admit(module);
  }

  OrOutcome<Plan> plan(const Request& request) override {
    if (request.input.format != Format::Glsl)
      return inner_->plan(request);
    auto module = compiled(request);
    if (!module)
      return std::unexpected(undecided(module.error().message));
    const auto kept = std::make_shared<const Request>(*std::move(module));
    RAVEL_LET(made, inner_->plan(*kept));
    // The plan refers to the request `kept`, which this closure keeps alive.
    made.execution.run = [kept, run = std::move(made.execution.run)](const Artifact& last) { return run(last); };
    return std::move(made);
  }

private:
  Result<Request> compiled(const Request& request) {
    if (!glslang_) {
      RAVEL_LET(opened, Glslang::open(tools_));
      glslang_ = std::move(opened);
    }
    return module_request(*glslang_, request);
  }

  std::unique_ptr<Oracle> inner_;
  Tools tools_;
  std::unique_ptr<Glslang> glslang_;
};

} // namespace

OracleInfo taking_source(OracleInfo info) {
  info.formats_if_chosen.push_back(Format::Glsl);
  if (const ToolSpec glslang = Glslang::tool_spec(); std::ranges::count(info.tools, glslang.name, &ToolSpec::name) == 0)
    info.tools.push_back(glslang);
  info.open = [open = std::move(info.open)](const Tools& tools) -> OrUnavailable<std::unique_ptr<Oracle>> {
    RAVEL_LET(inner, open(tools));
    return std::make_unique<SourceTaker>(std::move(inner), tools);
  };
  return info;
}

} // namespace ravel::glsl
