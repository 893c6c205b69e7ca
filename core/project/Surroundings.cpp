#include "core/project/Surroundings.h"

#include <algorithm>
#include <functional>

namespace tlsp {

bool haveSameSetup(const Inputs &a, const Inputs &b) {
  return a.settings == b.settings && a.payload == b.payload && a.runLine == b.runLine &&
         a.driver == b.driver && a.payloadSections == b.payloadSections &&
         a.libraries == b.libraries && a.neighbours == b.neighbours &&
         std::ranges::equal(a.files, b.files, {}, &SourceFile::path, &SourceFile::path);
}

bool haveSameSurroundings(const Inputs &a, const Inputs &b) {
  return haveSameSetup(a, b) && std::equal(a.files.begin() + 1, a.files.end(), b.files.begin() + 1,
                                           std::mem_fn(&SourceFile::hasSameText));
}

} // namespace tlsp
