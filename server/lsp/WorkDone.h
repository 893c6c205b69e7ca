#pragma once

#include "server/lsp/Connection.h"

namespace tlsp::lsp {

/// One work-done progress. Nothing is sent until the client knows its token.
class WorkDone {
public:
  enum class Token : std::uint8_t { Ours, FromClient };

  WorkDone(Connection &rpc, Json token, Token origin, const std::string &title, bool isCancellable);
  WorkDone(const WorkDone &) = delete;
  WorkDone &operator=(const WorkDone &) = delete;

  void report(const std::string &message, std::optional<unsigned> percentage = {});
  void end();

  const Json token;

private:
  void send(Json value);

  Connection &rpc;
  /// Shared with the client's answer, which may come after the end.
  std::shared_ptr<bool> begun = std::make_shared<bool>(false);
};

} // namespace tlsp::lsp
