//===- LinkInputs.cpp - The device code in objects and archives -----------===//
//
// Clang links relocatable device code only for the targets on the link line,
// and says nothing when the objects hold others. The program then has no
// kernels. So the objects decide.
//===----------------------------------------------------------------------===//

#include "driver/plan/LinkInputs.h"

#include "support/OffloadBundle.h"
#include "support/system/Environment.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace clang::options;

namespace wavecc {
namespace {

/// Adds the target of a bundle entry, such as hip-amdgcn-amd-amdhsa--gfx942.
void addEntryTarget(StringRef Entry, TargetSet &Targets) {
  size_t Start = Entry.find("-gfx");
  if (Entry.starts_with("hip") && Start != StringRef::npos)
    Targets.insert(Entry.substr(Start + 1).str());
}

/// Adds the HIP targets that the new offload driver embedded in \p Object.
/// Returns whether there is code of OpenMP too.
bool addEmbeddedTargets(MemoryBufferRef Object, TargetSet &Targets) {
  SmallVector<object::OffloadFile> Images;
  consumeError(object::extractOffloadBinaries(Object, Images));
  for (const object::OffloadFile &Image : Images)
    if (Image.getBinary()->getOffloadKind() == object::OFK_HIP)
      Targets.insert(Image.getBinary()->getArch().str());
  return any_of(Images, [](const object::OffloadFile &Image) {
    return Image.getBinary()->getOffloadKind() == object::OFK_OpenMP &&
           Image.getBinary()->getTriple().starts_with("amdgcn");
  });
}

void inspectObject(MemoryBufferRef Buffer, const Twine &Name,
                   LinkInputs &Inputs) {
  if (identify_magic(Buffer.getBuffer()) != file_magic::elf_relocatable)
    return;
  auto Object =
      expectedToOptional(object::ObjectFile::createELFObjectFile(Buffer));
  if (!Object)
    return;
  Inputs.HasDeviceObjects |= (*Object)->getArch() == Triple::amdgcn;

  TargetSet Targets;
  for (const object::SectionRef &Section : (*Object)->sections()) {
    StringRef Title = expectedToOptional(Section.getName()).value_or("");
    if (Title.consume_front("__CLANG_OFFLOAD_BUNDLE__")) {
      addEntryTarget(Title, Targets);
    } else if (Title == ".llvm.offloading") {
      if (addEmbeddedTargets(Buffer, Targets))
        Inputs.OpenMPObject = Name.str();
      Inputs.NeedsNewDriver |= !Targets.empty();
    }
  }
  if (!Targets.empty())
    Inputs.Relocatable.push_back({Name.str(), std::move(Targets)});
}

void inspectArchive(MemoryBufferRef Buffer, LinkInputs &Inputs) {
  auto Archive = expectedToOptional(object::Archive::create(Buffer));
  if (!Archive)
    return;
  Error Failure = Error::success();
  for (const object::Archive::Child &Member : (*Archive)->children(Failure))
    if (auto Contents = expectedToOptional(Member.getMemoryBufferRef()))
      inspectObject(*Contents,
                    Buffer.getBufferIdentifier() + "(" +
                        Contents->getBufferIdentifier() + ")",
                    Inputs);
  consumeError(std::move(Failure));
}

void inspectFile(StringRef Path, LinkInputs &Inputs) {
  if (!sys::fs::is_regular_file(Path))
    return;
  auto Buffer = MemoryBuffer::getFile(Path, false, false);
  if (!Buffer)
    return;
  if (identify_magic((*Buffer)->getBuffer()) == file_magic::archive)
    inspectArchive(**Buffer, Inputs);
  else
    inspectObject(**Buffer, Path, Inputs);
}

/// The file that -l \p Name finds in \p Folders, or empty.
std::string findLibrary(StringRef Name, ArrayRef<StringRef> Folders,
                        bool OnlyStatic) {
  std::vector<std::string> Files = {("lib" + Name + ".a").str()};
  if (!OnlyStatic)
    Files.insert(Files.begin(), ("lib" + Name + ".so").str());
  if (Name.consume_front(":"))
    Files = {Name.str()};
  for (StringRef Folder : Folders)
    for (const std::string &File : Files)
      if (sys::fs::exists(joinPath(Folder, File)))
        return joinPath(Folder, File);
  return "";
}

/// The libraries that the linker will open, however they are named to it.
std::vector<std::string> linkersLibraries(const CommandLine &Line,
                                          SmallVector<StringRef> Folders) {
  BumpPtrAllocator Allocator;
  StringSaver Saver(Allocator);
  SmallVector<const char *> Words;
  for (const Argument &A : Line.Arguments)
    if (is_contained({OPT_l, OPT_Wl_COMMA, OPT_Xlinker}, A.Id))
      for (const std::string &Value : A.Values)
        Words.push_back(A.Id == OPT_l ? Saver.save("-l" + Value).begin()
                                      : Value.c_str());
  consumeError(cl::ExpansionContext(Allocator, cl::TokenizeGNUCommandLine)
                   .expandResponseFiles(Words));
  for (auto [Index, Text] : enumerate(Words))
    if (StringRef Word = Text; Word.consume_front("-L"))
      Folders.push_back(
          Word.empty() && Index + 1 < Words.size() ? Words[Index + 1] : Word);

  std::vector<std::string> Libraries;
  bool OnlyStatic = false;
  for (StringRef Word : Words) {
    if (Word == "-Bstatic" || Word == "-Bdynamic")
      OnlyStatic = Word == "-Bstatic";
    else if (Word.consume_front("-l"))
      Libraries.push_back(findLibrary(Word, Folders, OnlyStatic));
    else if (Word.ends_with(".a"))
      Libraries.push_back(Word.str());
  }
  return Libraries;
}

bool hasCodeFor(const UnlinkedObject &Object, StringRef Target) {
  return any_of(Object.Targets, [&](StringRef Own) {
    // Code that leaves a feature open can be linked with either setting.
    return processorOf(Own) == processorOf(Target) &&
           all_of(drop_begin(split(Own, ':')),
                  [&](StringRef Setting) { return Target.contains(Setting); });
  });
}

} // namespace

LinkInputs inspectLinkInputs(const CommandLine &Line) {
  SmallVector<StringRef> Folders;
  for (const Argument &A : Line.all(OPT_L))
    Folders.push_back(A.Values.front());
  SplitString(getEnv("LIBRARY_PATH"), Folders, ":");

  LinkInputs Inputs;
  std::set<std::string> Seen;
  // Returns whether the file is new and has relocatable device code.
  auto Inspect = [&](StringRef Path) {
    size_t Before = Inputs.Relocatable.size();
    if (!Path.empty() && Seen.insert(realPath(Path)).second)
      inspectFile(Path, Inputs);
    return Inputs.Relocatable.size() > Before;
  };

  for (const Argument &Input : Line.inputs())
    if (!Input.IsSource)
      Inspect(Input.Values.front());
  std::set<std::string> ClangFinds;
  for (const Argument &A : Line.all(OPT_l))
    ClangFinds.insert(findLibrary(A.Values.front(), Folders, true));
  for (const std::string &Path : linkersLibraries(Line, Folders))
    if (Inspect(Path) && !ClangFinds.contains(Path))
      Inputs.HiddenArchives.insert(Path);
  return Inputs;
}

Expected<TargetSet> targetsForLink(const LinkInputs &Inputs, TargetSet Named) {
  assert(!Inputs.Relocatable.empty() && "no input can decide the targets");
  if (Named.empty()) {
    for (const UnlinkedObject &Object : Inputs.Relocatable)
      for (const std::string &Target : Object.Targets)
        if (all_of(Inputs.Relocatable, [&](const UnlinkedObject &Other) {
              return hasCodeFor(Other, Target);
            }))
          Named.insert(Target);
    // With none in common, the check below names an object that differs.
    if (Named.empty())
      Named = Inputs.Relocatable.front().Targets;
  }
  for (const std::string &Target : Named)
    for (const UnlinkedObject &Object : Inputs.Relocatable)
      if (!hasCodeFor(Object, Target))
        return createStringError(
            "'" + Object.Name + "' has device code for " +
            join(Object.Targets, ", ") + " but not for " + Target +
            "; compile and link all -fgpu-rdc objects with the same "
            "--offload-arch");
  return Named;
}

} // namespace wavecc
