//===- Manifest.cpp - How the host compile learns of the clones -----------===//
//
// A manifest is a tag, a checksum and the records, whose numbers are LEB128.
// It lies in a section of the code object that it describes. With -fgpu-rdc
// there is no code object yet, and it is a file in a folder of the driver's.
//===----------------------------------------------------------------------===//

#include "plugin/launch/Manifest.h"
#include "support/ManifestFolder.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace wavecc;

namespace {

constexpr StringLiteral SectionName = ".wavecc.clones";
/// Changes whenever the format or the meaning of a guard does.
constexpr StringLiteral Tag = "clones1";

std::string encode(ArrayRef<CloneRecord> Clones) {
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
    Write(ExtendsName, Record.Threads, Record.UsesVariables, Steps.size());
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

bool isBelow(int64_t Index, size_t Count) { return uint64_t(Index) < Count; }

bool isWellFormed(const Guard::Step &Step, size_t EarlierSteps) {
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

Manifest decodeRecords(StringRef Body) {
  DataExtractor Reader(Body, /*IsLittleEndian=*/true, 8);
  DataExtractor::Cursor At(0);
  auto Read = [&] { return Reader.getSLEB128(At); };
  Manifest Clones;
  bool IsSound = true;
  while (At && !Reader.eof(At)) {
    CloneRecord &Record = Clones.emplace_back();
    Record.Kernel = Reader.getCStrRef(At);
    Record.Clone = Reader.getCStrRef(At);
    if (Read())
      Record.Clone.insert(0, Record.Kernel);
    Record.Threads = Read();
    Record.UsesVariables = Read();
    auto &[Steps, Limits] = Record.Condition;
    for (int64_t Left = Read(); At && Left > 0; --Left) {
      Steps.push_back({Guard::Operation(Read()), Read(), Read(), Read()});
      IsSound &= isWellFormed(Steps.back(), Steps.size() - 1);
    }
    for (int64_t Left = Read(); At && Left > 0; --Left) {
      Limits.push_back({Read(), Read(), Read()});
      IsSound &= isBelow(Limits.back().Step, Steps.size());
    }
  }
  return errorToBool(At.takeError()) || !IsSound ? Manifest() : Clones;
}

Manifest decode(StringRef Bytes) {
  if (!Bytes.consume_front(Tag))
    return {};
  DataExtractor Reader(Bytes, /*IsLittleEndian=*/true, 8);
  DataExtractor::Cursor At(0);
  uint64_t Checksum = Reader.getU64(At);
  StringRef Body = Reader.getBytes(At, Reader.getULEB128(At));
  if (errorToBool(At.takeError()) || Checksum != xxh3_64bits(Body))
    return {};
  return decodeRecords(Body);
}

/// Where the compiles of one unit meet.
struct UnitFolder {
  std::string Path;
  unsigned Targets = 0;
};

std::optional<UnitFolder> folderOf(const Module &M) {
  std::string Setting = sys::Process::GetEnv(ManifestVariable).value_or("");
  auto [Count, Root] = StringRef(Setting).split(':');
  auto Id = find_if(M.globals(), [](const GlobalVariable &Variable) {
    return Variable.getName().starts_with("__hip_cuid_");
  });
  UnitFolder Folder;
  if (Count.getAsInteger(10, Folder.Targets) || Id == M.global_end())
    return std::nullopt;
  // -cuid gives every source of a command the same ID.
  Folder.Path = (Root + "/" + Id->getName() +
                 utohexstr(xxh3_64bits(M.getSourceFileName())))
                    .str();
  return Folder;
}

/// Tells gfx90a:xnack+ from gfx90a:xnack-.
std::string targetKey(const Function &Kernel) {
  return (Kernel.getFnAttribute("target-cpu").getValueAsString() +
          utohexstr(xxh3_64bits(
              Kernel.getFnAttribute("target-features").getValueAsString())))
      .str();
}

} // namespace

void wavecc::publishClones(Module &Device, ArrayRef<CloneRecord> Clones) {
  std::string Bytes = encode(Clones);
  if (std::optional<UnitFolder> Folder = folderOf(Device)) {
    std::string Path = Folder->Path + "/" +
                       targetKey(*Device.getFunction(Clones.front().Clone));
    Error Failure = errorCodeToError(sys::fs::create_directory(Folder->Path));
    if (!Failure)
      Failure = writeToOutput(Path, [&](raw_ostream &Out) {
        Out << Bytes;
        return Error::success();
      });
    if (Failure)
      Device.getContext().emitError("cannot list the clones of kernels: " +
                                    toString(std::move(Failure)));
    return;
  }

  Constant *Contents = ConstantDataArray::getString(Device.getContext(), Bytes,
                                                    /*AddNull=*/false);
  auto *Holder = new GlobalVariable(
      Device, Contents->getType(), /*isConstant=*/true,
      GlobalValue::PrivateLinkage, Contents, "wavecc.clones", nullptr,
      GlobalValue::NotThreadLocal, AMDGPUAS::CONSTANT_ADDRESS);
  Holder->setSection(SectionName);
  Holder->setAlignment(Align(1));
  appendToCompilerUsed(Device, Holder);
}

Manifest wavecc::manifestOfCodeObject(StringRef CodeObject) {
  auto File = expectedToOptional(
      object::ObjectFile::createELFObjectFile({CodeObject, ""}));
  if (!File)
    return {};
  for (object::SectionRef Section : (*File)->sections())
    if (expectedToOptional(Section.getName()) == SectionName)
      return decode(expectedToOptional(Section.getContents()).value_or(""));
  return {};
}

std::vector<Manifest> wavecc::manifestsFromDriver(const Module &Host) {
  std::optional<UnitFolder> Folder = folderOf(Host);
  if (!Folder)
    return {};
  std::vector<std::string> Paths;
  std::error_code Failure;
  for (sys::fs::directory_iterator Entry(Folder->Path, Failure), End;
       !Failure && Entry != End; Entry.increment(Failure))
    Paths.push_back(Entry->path());
  if (Paths.size() != Folder->Targets)
    return {};
  sort(Paths);

  std::vector<Manifest> Manifests;
  for (const std::string &Path : Paths) {
    auto File = MemoryBuffer::getFile(Path);
    Manifests.push_back(File ? decode((*File)->getBuffer()) : Manifest());
  }
  return Manifests;
}
