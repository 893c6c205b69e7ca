#pragma once

#include <array>

namespace tlsp::lsp {

class Session;

/// Each is defined by the file of its name in features/.
void addTextSync(Session &session);
void addConfiguration(Session &session);

inline constexpr std::array kFeatures = {
    addTextSync,
    addConfiguration,
};

} // namespace tlsp::lsp
