//===- LaunchTrace.cpp - What `wavecc-run --trace` records ----------------===//

#include "support/LaunchTrace.h"

#include "llvm/Support/JSON.h"

using namespace llvm;

namespace wavecc {

static std::string asUtf8(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

static json::Value toJSON(const TracedBuffer &Buffer) {
  return json::Object{
      {"name", asUtf8(Buffer.Name)}, {"kind", Buffer.Kind},
      {"size", Buffer.Size},         {"argument", Buffer.Argument},
      {"before", Buffer.HashBefore}, {"after", Buffer.HashAfter}};
}

static json::Value toJSON(const TracedLaunch &Launch) {
  return json::Object{{"launch", Launch.Number},
                      {"kernel", asUtf8(Launch.Kernel)},
                      {"grid", json::Array(Launch.Grid)},
                      {"block", json::Array(Launch.Block)},
                      {"buffers", json::Array(Launch.Buffers)}};
}

static json::Value toJSON(const TracedProblem &Problem) {
  return json::Object{{"problem", Problem.Kind},
                      {"report", asUtf8(Problem.Report)}};
}

static bool fromJSON(const json::Value &Value, TracedBuffer &Buffer,
                     json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return Fields && Fields.map("name", Buffer.Name) &&
         Fields.map("kind", Buffer.Kind) && Fields.map("size", Buffer.Size) &&
         Fields.map("argument", Buffer.Argument) &&
         Fields.map("before", Buffer.HashBefore) &&
         Fields.map("after", Buffer.HashAfter);
}

static bool fromJSON(const json::Value &Value, TraceRecord &Record,
                     json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  if (!Fields)
    return false;
  if (Value.getAsObject()->get("problem")) {
    auto &Problem = Record.emplace<TracedProblem>();
    return Fields.map("problem", Problem.Kind) &&
           Fields.map("report", Problem.Report);
  }
  auto MapSizes = [&](StringLiteral Key, std::array<uint32_t, 3> &Sizes) {
    std::vector<uint64_t> Read;
    if (!Fields.map(Key, Read) || Read.size() != Sizes.size())
      return false;
    copy(Read, Sizes.begin());
    return true;
  };
  auto &Launch = Record.emplace<TracedLaunch>();
  return Fields.map("launch", Launch.Number) &&
         Fields.map("kernel", Launch.Kernel) && MapSizes("grid", Launch.Grid) &&
         MapSizes("block", Launch.Block) &&
         Fields.map("buffers", Launch.Buffers);
}

std::string formatTraceRecord(const TraceRecord &Record) {
  std::string Line;
  raw_string_ostream(Line) << std::visit(
                                  [](const auto &Kind) { return toJSON(Kind); },
                                  Record)
                           << '\n';
  return Line;
}

Expected<TraceRecord> parseTraceRecord(StringRef Line) {
  return json::parse<TraceRecord>(Line, "trace record");
}

} // namespace wavecc
