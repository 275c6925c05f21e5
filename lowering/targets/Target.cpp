#include "lowering/targets/Target.h"

#include "support/Try.h"

namespace ompjit::lowering {

Result<std::unique_ptr<Target>> Target::create(const TargetDescription &description, int optLevel) {
  if (description.kind == TargetKind::Nvptx)
    return createNvptx(description, optLevel);
  if (description.kind == TargetKind::Amdgpu)
    return createAmdgpu(description, optLevel);
  return createHostTarget(description, optLevel);
}

Result<TargetDescription> parseTarget(std::string_view name) {
  TargetDescription description;
  if (name == "sim")
    description = {TargetKind::Sim};
  else if (name.starts_with("sm_"))
    description = {TargetKind::Nvptx, std::string(name)};
  else if (name.starts_with("gfx"))
    description = {TargetKind::Amdgpu, std::string(name)};
  else if (name != "cpu")
    return makeError(ErrorKind::Input, "unknown target '", name,
                     "'; use cpu, sim, or a GPU architecture such as sm_90 or gfx90a");
  OMPJIT_TRY(Target::create(description, 0));
  return description;
}

} // namespace ompjit::lowering
