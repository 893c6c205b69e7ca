#include "core/rules/Rule.h"

namespace tlsp {

// Found by core/engines/driver.
extern const Rule kDriverErrorRule{
    .id = rule::kDriverError,
    .summary = "The project's own driver rejects the file, or what the script made of it.",
    .explanation = "The message is the driver's. With a driver, it alone says what is valid: "
                   "`syntax-error`, `invalid-op`, `old-syntax` and `opaque-op` give way to this "
                   "rule. As info, it says why a run that succeeds has no trace.",
};

} // namespace tlsp
