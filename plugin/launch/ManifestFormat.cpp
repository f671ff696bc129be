//===- ManifestFormat.cpp - A manifest as bytes ---------------------------===//
//
// A tag, the checksum and the length of the records, and the records. Their
// names end in a zero byte, and their numbers are LEB128.
//===----------------------------------------------------------------------===//

#include "plugin/launch/ManifestFormat.h"

#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace wavecc;

/// Changes whenever the format or the meaning of a guard does.
static constexpr StringLiteral Tag = "clones3";

std::string wavecc::encodeManifest(ArrayRef<CloneRecord> Clones) {
  std::string Body;
  raw_string_ostream Out(Body);
  auto Write = [&](auto... Numbers) {
    (encodeSLEB128(int64_t(Numbers), Out), ...);
  };
  for (const CloneRecord &Record : Clones) {
    StringRef Suffix = Record.Clone;
    bool ExtendsName = Suffix.consume_front(Record.Kernel);
    Out << Record.Kernel << '\0' << Suffix << '\0';
    const auto &[Steps, Limits] = Record.Condition;
    Write(ExtendsName, Record.Threads, Record.MayWaitForOtherBlocks,
          Record.ArgumentCount, Record.Coarsening, Steps.size());
    for (const Guard::Step &Step : Steps)
      Write(Step.Kind, Step.A, Step.B, Step.C);
    Write(Limits.size());
    for (const Guard::Limit &Limit : Limits)
      Write(Limit.Step, Limit.Low, Limit.High);
  }

  std::string Header = Tag.str();
  raw_string_ostream HeaderOut(Header);
  support::endian::write(HeaderOut, xxh3_64bits(Body), endianness::little);
  encodeULEB128(Body.size(), HeaderOut);
  return Header + Body;
}

static bool isBelow(int64_t Index, size_t Count) {
  return uint64_t(Index) < Count;
}

static bool isWellFormed(const Guard::Step &Step, size_t EarlierSteps) {
  using enum Guard::Operation;
  switch (Step.Kind) {
  case Number:
    return true;
  case Grid:
  case Block:
    return isBelow(Step.A, 3);
  case Argument:
    return Step.A >= 0 && Step.B >= 0 && Step.C >= 1 && Step.C <= 8;
  case Sum:
  case Difference:
  case Product:
  case Quotient:
  case Minimum:
  case Maximum:
    return isBelow(Step.A, EarlierSteps) && isBelow(Step.B, EarlierSteps);
  }
  return false;
}

static Manifest decodeRecords(StringRef Body) {
  DataExtractor Reader(Body, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  DataExtractor::Cursor Cursor(0);
  auto Read = [&] { return Reader.getSLEB128(Cursor); };
  Manifest Clones;
  bool IsValid = true;
  while (Cursor && !Reader.eof(Cursor)) {
    CloneRecord &Record = Clones.emplace_back();
    Record.Kernel = Reader.getCStrRef(Cursor);
    Record.Clone = Reader.getCStrRef(Cursor);
    if (Read())
      Record.Clone.insert(0, Record.Kernel);
    Record.Threads = Read();
    Record.MayWaitForOtherBlocks = Read();
    Record.ArgumentCount = Read();
    Record.Coarsening = Read();
    auto &[Steps, Limits] = Record.Condition;
    for (int64_t Left = Read(); Cursor && Left > 0; --Left) {
      Steps.push_back({Guard::Operation(Read()), Read(), Read(), Read()});
      IsValid &= isWellFormed(Steps.back(), Steps.size() - 1);
    }
    for (int64_t Left = Read(); Cursor && Left > 0; --Left) {
      Limits.push_back({Read(), Read(), Read()});
      IsValid &= isBelow(Limits.back().Step, Steps.size());
    }
  }
  if (errorToBool(Cursor.takeError()) || !IsValid)
    return {};
  return Clones;
}

Manifest wavecc::decodeManifest(StringRef Bytes) {
  if (!Bytes.consume_front(Tag))
    return {};
  DataExtractor Reader(Bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  DataExtractor::Cursor Cursor(0);
  uint64_t Checksum = Reader.getU64(Cursor);
  StringRef Body = Reader.getBytes(Cursor, Reader.getULEB128(Cursor));
  if (errorToBool(Cursor.takeError()) || Checksum != xxh3_64bits(Body))
    return {};
  return decodeRecords(Body);
}
