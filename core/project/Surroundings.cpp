#include "core/project/Surroundings.h"

#include <algorithm>

namespace tlsp {

bool haveSameSurroundings(const Inputs &a, const Inputs &b) {
  auto same = [](const SourceFile &x, const SourceFile &y) {
    return x.path() == y.path() && x.text() == y.text();
  };
  return a.main().path() == b.main().path() && a.settings == b.settings && a.payload == b.payload &&
         a.runLine == b.runLine && a.driver == b.driver && a.payloadSections == b.payloadSections &&
         a.libraries == b.libraries && a.neighbours == b.neighbours &&
         std::equal(a.files.begin() + 1, a.files.end(), b.files.begin() + 1, b.files.end(), same);
}

} // namespace tlsp
