#include "test/lsp/Fixture.h"
#include "test/lsp/Methods.h"
#include "test/support/Misbehaviour.h"
#include "test/support/Processes.h"

#include <random>
#include <set>

namespace tlsp::test {
namespace {

namespace fs = std::filesystem;

/// Each script prints a stamp that changes with its text, so a result tells which text it is from.
constexpr std::string_view kStampMark = "stamp_";

std::set<std::string> stampsIn(const std::string &text) {
  std::set<std::string> stamps;
  for (std::size_t at = 0; (at = text.find(kStampMark, at)) != std::string::npos;) {
    at += kStampMark.size();
    std::size_t end = text.find_first_not_of("0123456789", at);
    if (end != std::string::npos && text.compare(end, 4, "_end") == 0)
      stamps.insert(text.substr(at, end - at));
  }
  return stamps;
}

std::size_t descriptorsOf(pid_t pid) {
  return std::distance(fs::directory_iterator("/proc/" + std::to_string(pid) + "/fd"), {});
}

/// `--gtest_random_seed` gives another sequence.
class Soak : public testing::Test {
protected:
  struct File {
    std::string original;
    /// By version.
    std::map<int, std::set<std::string>> stamps = {};
    int published = 0;
  };
  struct Asked {
    std::string uri;
    int version;
  };

  void SetUp() override {
    std::map<std::string, std::string> texts{
        {"tiled.mlir", script(kMatches + kTile)},
        {"checkpointed.mlir",
         kMatmulPayload + script(misbehave("take-time") + kMatches + kTile, "")},
        {"sections.mlir", script(kMatches + "    transform.annotate %mm \"é😀\" : !op") +
                              "// -----\n" + script(kMatches)}};
    for (const char *name : {"library/main.mlir", "library/library.mlir", "library/payload.mlir"})
      texts[fs::path(name).filename()] = readFile(sourcePath("examples") / name);
    for (const auto &[name, text] : texts) {
      uris.push_back(uriOf(folder.write(name, text)));
      files[uris.back()] = {text};
    }
    client.initialize({{"initializationOptions", {{"debounce", 0}}}});
  }

  std::size_t below(std::size_t bound) { return random() % bound; }

  /// The next offset that splits no character.
  static std::size_t boundaryNear(const std::string &text, std::size_t offset) {
    offset = std::min(offset, text.size());
    while (offset < text.size() && (static_cast<unsigned char>(text[offset]) & 0xC0U) == 0x80U)
      ++offset;
    return offset;
  }

  std::string freshlyStamped(std::string text) {
    if (text.find("@__transform_main") == std::string::npos)
      return text;
    return text.insert(text.rfind("transform.yield"),
                       "transform.print %root {name = \"stamp_" + std::to_string(++lastStamp) +
                           "_end\", skip_regions} : !transform.any_op\n    ");
  }

  void remember(const std::string &uri) {
    files[uri].stamps[client.version(uri)] = stampsIn(client.text(uri));
  }

  void edit(const std::string &uri) {
    static const std::vector<std::string> kInsertions{"",   "",    "\n", "}", "{",    "(",
                                                      "\"", "%mm", "é",  " ", "\r\n", "// -----\n"};
    const std::string &text = client.text(uri);
    if (below(3) == 0) {
      std::size_t begin = boundaryNear(text, below(text.size() + 1));
      std::size_t end = boundaryNear(text, begin + below(8));
      client.edit(uri, begin, end - begin, kInsertions[below(kInsertions.size())]);
    } else {
      client.edit(uri, 0, text.size(), freshlyStamped(files[uri].original));
    }
    remember(uri);
    ++edits;
  }

  int ask(const std::string &method, const std::string &uri, Json params) {
    int id = client.send(method, std::move(params));
    unanswered[id] = {uri, client.version(uri)};
    return id;
  }

  void askAtRandom(const std::string &uri) {
    const std::string &text = client.text(uri);
    const std::string &method = kDocumentRequests[below(kDocumentRequests.size())];
    int id =
        ask(method, uri, paramsForAll(client, uri, boundaryNear(text, below(text.size() + 1))));
    std::size_t effect = below(10);
    if (effect == 0)
      client.notify("$/cancelRequest", {{"id", id}});
    else if (effect < 4)
      takeMessagesUntil([&] { return !unanswered.contains(id); });
    ++requests;
  }

  void expectFromVersion(const Json &result, const std::string &uri) {
    const auto &stamps = files[uri].stamps;
    auto wanted = stamps.find(result["version"]);
    ASSERT_NE(wanted, stamps.end()) << result;
    for (const std::string &stamp : stampsIn(result.dump())) {
      EXPECT_THAT(wanted->second, testing::Contains(stamp)) << result;
      ++stampsChecked;
    }
  }

  void takeReply(const Json &message) {
    auto asked = unanswered.extract(message["id"].get<int>());
    ASSERT_TRUE(asked) << "a second reply: " << message;
    if (message.contains("error")) {
      EXPECT_THAT(message["error"]["code"].get<int>(), testing::AnyOf(-32800, -32801, -32803))
          << message;
    } else if (const Json &result = message["result"]; result.contains("version")) {
      EXPECT_GE(result["version"], asked.mapped().version);
      expectFromVersion(result, asked.mapped().uri);
    }
  }

  void takeMessagesUntil(const std::function<bool()> &done) {
    while (!done()) {
      Json message = client.waitFor([](const Json &) { return true; });
      if (!message.contains("method")) {
        takeReply(message);
        continue;
      }
      EXPECT_FALSE(message["method"].get<std::string>().ends_with("Message")) << message;
      const Json &params = message["params"];
      if (message["method"] == "textDocument/publishDiagnostics" && params.contains("version")) {
        File &file = files.at(params["uri"]);
        EXPECT_GE(params["version"], std::exchange(file.published, params["version"]));
        expectFromVersion(params, params["uri"]);
      }
    }
  }

  void openAll() {
    for (auto &[uri, file] : files) {
      file = {file.original};
      client.open(uri, freshlyStamped(file.original));
      remember(uri);
    }
  }

  void settle() {
    for (const std::string &uri : uris)
      ask("transform/steps", uri, LspClient::about(uri));
    takeMessagesUntil([&] { return unanswered.empty(); });
  }

  void expectWhatAFreshServerFinds() {
    LspClient fresh(kArguments);
    fresh.initialize();
    for (const std::string &uri : uris)
      fresh.open(uri, client.text(uri));
    for (const std::string &uri : uris)
      fresh.request("transform/steps", LspClient::about(uri));
    for (const std::string &uri : uris)
      EXPECT_EQ(client.diagnostics(uri), fresh.diagnostics(uri)) << client.text(uri);
  }

  /// Returns the warm process, once it is the only one left beside the front.
  pid_t closeAll() {
    for (const std::string &uri : uris)
      client.close(uri);
    int id = client.send("workspace/symbol", {{"query", ""}});
    unanswered[id] = {};
    takeMessagesUntil([&] { return unanswered.empty(); });

    std::vector<pid_t> children = childrenOf(client.pid());
    EXPECT_EQ(children.size(), 1U);
    for (pid_t pid : descendantsOf(children.at(0)))
      EXPECT_TRUE(awaitExit(pid));
    return children.at(0);
  }

  const std::vector<std::string> kArguments{"--load-pass-plugin", misbehavingPlugin()};
  ScratchFolder folder;
  LspClient client{kArguments};
  std::mt19937 random{static_cast<unsigned>(GTEST_FLAG_GET(random_seed))};
  std::vector<std::string> uris;
  std::map<std::string, File> files;
  std::map<int, Asked> unanswered;
  int lastStamp = 0;
  int edits = 0;
  int requests = 0;
  int stampsChecked = 0;
};

TEST_F(Soak, TenThousandEditsAndRequests) {
  constexpr std::size_t kMostCheckpoints = 8;
  constexpr std::size_t kChannelsOfOneJob = 5;
  openAll();
  settle();
  const pid_t warm = closeAll();
  const std::size_t ofFront = descriptorsOf(client.pid());
  const std::size_t ofWarm = descriptorsOf(warm);

  for (int round = 0; round < 10 && !HasFailure(); ++round) {
    openAll();
    for (int count = 1; count <= 1000 && !HasFailure(); ++count) {
      const std::string &uri = uris[below(uris.size())];
      if (below(2) == 0)
        edit(uri);
      else
        askAtRandom(uri);
      if (count % 250 != 0)
        continue;
      settle();
      expectWhatAFreshServerFinds();
      EXPECT_LE(descriptorsOf(client.pid()), ofFront + kMostCheckpoints);
    }
    EXPECT_EQ(closeAll(), warm);
    EXPECT_LE(descriptorsOf(client.pid()), ofFront);
    // It closes a job's channels a moment after forking it.
    EXPECT_LE(descriptorsOf(warm), ofWarm + kChannelsOfOneJob);
  }
  EXPECT_GT(stampsChecked, 100);
  RecordProperty("edits", edits);
  RecordProperty("requests", requests);
  RecordProperty("stampsChecked", stampsChecked);
  RecordProperty("descriptors", static_cast<int>(descriptorsOf(client.pid())));

  client.request("shutdown", nullptr);
  client.notify("exit", nullptr);
  EXPECT_EQ(client.exitStatus(), 0);
}

} // namespace
} // namespace tlsp::test
