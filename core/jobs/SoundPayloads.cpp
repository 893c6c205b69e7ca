#include "core/jobs/SoundPayloads.h"

#include "core/jobs/Wire.h"
#include "core/syntax/ScriptLayout.h"

namespace tlsp {

SoundPayloads::Lookup SoundPayloads::find(const Project &project, const Section &section) const {
  std::optional<SeparablePayload> payload = separatePayload(*project.outline, section);
  if (!payload)
    return {};
  const Inputs &inputs = project.inputs;
  std::string parts = wire::encode(inputs.settings, inputs.payload.has_value());
  for (Range range : payload->outsideScripts)
    parts += wire::encode(SourceText::hashOf(inputs.main().slice(range)));
  if (inputs.payload)
    parts += wire::encode(inputs.files[*inputs.payload].sharedText()->hash());

  Lookup lookup{SourceText::hashOf(parts)};
  for (const auto &[key, hasOps] : recent)
    if (key == lookup.key)
      lookup.known = SoundPayload{payload->ops, hasOps};
  return lookup;
}

void SoundPayloads::remember(Key key, bool hasOps) {
  constexpr std::size_t kMostRemembered = 512;
  std::erase(recent, std::pair(key, hasOps));
  recent.emplace_front(key, hasOps);
  if (recent.size() > kMostRemembered)
    recent.pop_back();
}

} // namespace tlsp
