#include "oracles/vulkan/amber.h"

#include "oracles/reproducing/script.h"
#include "oracles/spirv/tools/leaner.h"
#include "support/replace.h"

namespace ravel::vulkan {

oracles::OrOutcome<oracles::Reproducer> amber_reproducer(const oracles::Artifact& module, std::string text,
                                                         std::span<const spirv::ExpectedRun> runs,
                                                         const DeviceInfo& device, const oracles::Outcome& failure) {
  RAVEL_LET(parsed, spirv::read_module(module));
  const std::string bytes = module.bytes();
  // Amber ends a shader at the first `END`, even within a name.
  for (const bool names : {true, false})
    if (text.empty() || text.contains("END"))
      text = spirv::disassemble(bytes, names).value_or("");
  if (text.empty())
    return std::unexpected(oracles::undecided("the linked SPIRV-Tools cannot disassemble the module"));

  const uint32_t minor_version = spirv::minor_version_of(bytes);
  std::string script =
      spirv::amber_script(replace_all(text, "END", "End"), minor_version, capabilities_of(parsed), runs);
  script.insert(script.find('\n') + 1, fmt::format("# For the driver {}.\n", device.version));
  const std::string line = fmt::format("{}{}{}", spirv::driver_selection(device.release.project), patience(failure),
                                       spirv::amber_line(minor_version, "%s"));
  oracles::Reproducer made = scripted(oracles::Format::Amber, {&line, 1}, script);
  made.runs_elsewhere = true;
  made.validity = spirv::validity_in_words(spirv::vulkan_environment(bytes), !runs.front().buffers.empty());
  // The script itself has the buffers, and another machine has other devices.
  made.launch_settings = {{"buffers", ""}, {"groups", ""}, {"device", ""}};
  return made;
}

} // namespace ravel::vulkan
