//===- Manifest.cpp - How the host compile learns of the clones -----------===//
//
// A manifest lies in a section of the code object that it describes. With
// -fgpu-rdc there is no code object yet, and it is a file in a folder of the
// driver's.
//===----------------------------------------------------------------------===//

#include "plugin/launch/Manifest.h"
#include "plugin/launch/ManifestFormat.h"
#include "support/ManifestFolder.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace wavecc;

namespace {

StringRef sectionOf(Listing Kind) {
  return Kind == Listing::Clones ? ".wavecc.clones" : ".wavecc.fields";
}

/// Where each device compile of a translation unit leaves a file for its host
/// compile.
struct UnitFolder {
  std::string Path;
  /// How many files to expect.
  unsigned Targets = 0;
};

std::optional<UnitFolder> folderOf(const Module &M, Listing Kind) {
  std::string Setting = sys::Process::GetEnv(ManifestVariable).value_or("");
  auto [Count, Root] = StringRef(Setting).split(':');
  auto Id = find_if(M.globals(), [](const GlobalVariable &Variable) {
    return Variable.getName().starts_with("__hip_cuid_");
  });
  UnitFolder Folder;
  if (Count.getAsInteger(10, Folder.Targets) || Id == M.global_end())
    return std::nullopt;
  // -cuid gives every source of a command the same ID.
  Folder.Path =
      (Root + "/" + Id->getName() +
       utohexstr(xxh3_64bits(M.getSourceFileName())) + sectionOf(Kind))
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

void wavecc::publishClones(Module &Device, ArrayRef<CloneRecord> Clones,
                           Listing Kind) {
  assert(!Clones.empty() && "the target is read from a clone");
  std::string Bytes = encodeManifest(Clones);
  if (std::optional<UnitFolder> Folder = folderOf(Device, Kind)) {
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
      GlobalValue::PrivateLinkage, Contents, sectionOf(Kind).drop_front(),
      nullptr, GlobalValue::NotThreadLocal, AMDGPUAS::CONSTANT_ADDRESS);
  Holder->setSection(sectionOf(Kind));
  Holder->setAlignment(Align(1));
  appendToCompilerUsed(Device, Holder);
}

Manifest wavecc::manifestOfCodeObject(StringRef CodeObject, Listing Kind) {
  auto File = expectedToOptional(
      object::ObjectFile::createELFObjectFile({CodeObject, ""}));
  if (!File)
    return {};
  for (object::SectionRef Section : (*File)->sections())
    if (expectedToOptional(Section.getName()) == sectionOf(Kind))
      return decodeManifest(
          expectedToOptional(Section.getContents()).value_or(""));
  return {};
}

std::vector<Manifest> wavecc::manifestsFromDriver(const Module &Host,
                                                  Listing Kind) {
  std::optional<UnitFolder> Folder = folderOf(Host, Kind);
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
    Manifests.push_back(File ? decodeManifest((*File)->getBuffer())
                             : Manifest());
  }
  return Manifests;
}
