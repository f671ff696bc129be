//===- SearchPath.cpp - Make a program load the simulator -----------------===//

#include "tools/run/SearchPath.h"
#include "support/CodeObject.h"
#include "support/system/Environment.h"
#include "tools/run/Failure.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>

using namespace llvm;

namespace wavecc::runner {
namespace {

/// How a program asks for the HIP runtime.
struct Linkage {
  /// The simulator's own name, unless the program itself needs another.
  std::string Soname = WAVECC_SIMULATOR_SONAME;
  /// A DT_RPATH, unlike a DT_RUNPATH, is searched before LD_LIBRARY_PATH.
  bool HasRpath = false;
};

/// Whatever cannot be read is left to the system's loader to judge.
Linkage readLinkage(StringRef Path) {
  Linkage Found;
  auto Contents = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                        /*RequiresNullTerminator=*/false);
  if (!Contents || !(*Contents)->getBuffer().starts_with(ELF::ElfMagic))
    return Found;
  StringRef Bytes = (*Contents)->getBuffer();
  if (isCodeObject(Bytes))
    fail("'" + Path +
             "' is a code object, not a program; a program loads it "
             "with hipModuleLoad or clCreateProgramWithBinary",
         CannotRunStatus);
  auto File = expectedToOptional(object::ELF64LEFile::create(Bytes));
  auto Entries =
      File ? expectedToOptional(File->dynamicEntries()) : std::nullopt;
  if (!Entries)
    return Found;
  StringRef Strings;
  for (const auto &Entry : *Entries)
    if (Entry.d_tag == ELF::DT_STRTAB)
      if (auto Start = expectedToOptional(File->toMappedAddr(Entry.getPtr())))
        Strings = Bytes.substr(*Start - File->base());
  for (const auto &Entry : *Entries) {
    Found.HasRpath |= Entry.d_tag == ELF::DT_RPATH;
    if (Entry.d_tag != ELF::DT_NEEDED)
      continue;
    StringRef Name = Strings.substr(Entry.getVal()).split('\0').first;
    if (Name.starts_with("libamdhip64.so."))
      Found.Soname = Name;
  }
  return Found;
}

void prependToVariable(const char *Name, StringRef Item) {
  StringRef Old = getEnv(Name);
  setEnv(Name, (Item + (Old.empty() ? "" : ":") + Old).str());
}

void appendToVariable(const char *Name, StringRef Item) {
  StringRef Old = getEnv(Name);
  setEnv(Name, (Old + (Old.empty() ? "" : ":") + Item).str());
}

/// Has OpenCL's loader read wavecc.icd in \p Directory, and no other vendor's
/// file. Loaders differ in the variables that they know.
void offerOnlyOwnPlatform(const std::string &Directory) {
  setEnv("OCL_ICD_VENDORS", Directory);
  setEnv("OPENCL_VENDOR_PATH", Directory);
  unsetenv("OCL_ICD_FILENAMES");
  unsetenv("OCL_ICD_DEFAULT_PLATFORM");
}

} // namespace

void putSimulatorFirst(const char *Self, StringRef ProgramPath) {
  std::string Executable = sys::fs::getMainExecutable(
      Self, reinterpret_cast<void *>(putSimulatorFirst));
  std::string Directory =
      (sys::path::parent_path(sys::path::parent_path(Executable)) +
       "/lib/wavecc/sim")
          .str();
  std::string Own = Directory + "/" WAVECC_SIMULATOR_SONAME;
  if (!sys::fs::exists(Own))
    fail("the simulator is missing: there is no '" + Own + "'");
  if (Directory.find_first_of(":;") != std::string::npos)
    fail("the system's loader cannot search '" + Directory +
         "', which has a colon or semicolon in it; move wavecc");
  Linkage Program = readLinkage(ProgramPath);
  if (!sys::fs::exists(Directory + "/" + Program.Soname))
    fail("'" + ProgramPath + "' needs " + Program.Soname +
             ", a version of HIP that the simulator does not stand in for; "
             "build it with HIP 6 or 7",
         CannotRunStatus);
  prependToVariable("LD_LIBRARY_PATH", Directory);
  offerOnlyOwnPlatform(Directory);
  // Last, so that a hipRTC which the user has put there is still found.
  appendToVariable("LD_LIBRARY_PATH",
                   (sys::path::parent_path(Directory) + "/rtc").str());
  if (!Program.HasRpath)
    return;
  // LD_PRELOAD is split at spaces. The program inherits this descriptor.
  if (StringRef(Directory).contains(' '))
    Directory = "/proc/self/fd/" + itostr(open(Directory.c_str(), O_PATH));
  // Last, so that a library which intercepts HIP's calls still gets them.
  appendToVariable("LD_PRELOAD", Directory + "/" + Program.Soname);
}

} // namespace wavecc::runner
