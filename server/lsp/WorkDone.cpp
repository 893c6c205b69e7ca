#include "server/lsp/WorkDone.h"

namespace tlsp::lsp {

WorkDone::WorkDone(Connection &rpc, Json token, Token origin, const std::string &title,
                   bool isCancellable)
    : token(std::move(token)), rpc(rpc) {
  Json value = {{"kind", "begin"}, {"title", withoutLinks(title)}};
  if (isCancellable)
    value["cancellable"] = true;
  auto begin = [this, value, alive = std::weak_ptr(begun)](const Json &) {
    if (std::shared_ptr<bool> flag = alive.lock()) {
      *flag = true;
      send(value);
    }
  };
  if (origin == Token::FromClient)
    begin(nullptr);
  else
    rpc.call("window/workDoneProgress/create", {{"token", this->token}}, begin);
}

void WorkDone::report(const std::string &message, std::optional<unsigned> percentage) {
  Json value = {{"kind", "report"}, {"message", withoutLinks(message)}};
  if (percentage)
    value["percentage"] = *percentage;
  send(std::move(value));
}

void WorkDone::end() {
  send({{"kind", "end"}});
  begun = nullptr;
}

void WorkDone::send(Json value) {
  if (begun && *begun)
    rpc.notify("$/progress", {{"token", token}, {"value", std::move(value)}});
}

} // namespace tlsp::lsp
