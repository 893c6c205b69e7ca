#include "test/support/Analyse.h"
#include "test/support/LspClient.h"
#include "test/support/Paths.h"

#include "llvm/Support/Base64.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::HasSubstr;

TEST(Bytecode, ConvertsThereAndBack) {
  LspClient client;
  client.initialize();
  std::string uri = client.open("untitled:model", kMatmulPayload);
  std::vector<char> bytes;
  llvm::cantFail(llvm::decodeBase64(
      client.request("mlir/convertToBytecode", {{"uri", uri}})["output"].get<std::string>(),
      bytes));
  std::string bytecode(bytes.begin(), bytes.end());
  EXPECT_TRUE(bytecode.starts_with("ML\xEFR"));

  ScratchFolder folder;
  Json back = client.request("mlir/convertFromBytecode",
                             {{"uri", uriOf(folder.write("model.mlirbc", bytecode))}});
  EXPECT_THAT(back["output"], HasSubstr("linalg.matmul ins("));
}

TEST(Bytecode, SaysWhyItCannotConvert) {
  LspClient client;
  client.initialize();
  std::string uri = client.open("untitled:model", "func.func @f() { return %a : i32 }");
  EXPECT_THAT(
      client.response(client.send("mlir/convertToBytecode", {{"uri", uri}}))["error"]["message"],
      HasSubstr("undeclared SSA value"));
}

} // namespace
} // namespace tlsp::test
