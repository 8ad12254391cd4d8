#include "compiler/readers/json_syntax.h"

#include <llvm/ADT/StringRef.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

namespace spk {

void checkJsonSyntax(const TextFile& file) {
  rapidjson::MemoryStream stream(file.text().data(), file.text().size());
  rapidjson::BaseReaderHandler<> ignore;
  // Python writes NaN, which does no harm in an attribute that is not read.
  constexpr unsigned kFlags = rapidjson::kParseIterativeFlag | rapidjson::kParseNanAndInfFlag;
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, ignore);
  if (!result.IsError()) return;
  const bool cutShort = result.Offset() > 0 && result.Offset() >= file.text().size();
  const llvm::StringRef cause =
      cutShort ? "the file ends too soon" : rapidjson::GetParseError_En(result.Code());
  throw Error(Fault::Data, "invalid JSON: {}", cause.rtrim('.').lower())
      .at(file.locate(result.Offset(), 1));
}

}  // namespace spk
