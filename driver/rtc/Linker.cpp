//===- Linker.cpp - Link bitcode into a code object -----------------------===//
//
// This is the device's half of an ordinary link with -fgpu-rdc, so the passes
// run over the whole program. Clang takes that only from bundles, so each unit
// is put into one of its own.
//===----------------------------------------------------------------------===//

#include "driver/rtc/Linker.h"

#include "driver/rtc/Options.h"
#include "support/OffloadBundle.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/Archive.h"
#include "llvm/Support/EndianStream.h"

using namespace llvm;

namespace wavecc::rtc {
namespace {

struct Unit {
  std::string Name;
  /// Without a bundle, one entry. Its target is empty if the code has none.
  OffloadBundle Choices;
};

bool isBitcode(StringRef Contents) {
  return identify_magic(Contents) == file_magic::bitcode;
}

/// The processor that the functions of plain bitcode or IR were compiled for.
Expected<std::string> processorOfUnit(const compile::File &Input) {
  StringRef Contents = Input.Contents;
  if (!isBitcode(Contents)) {
    if (Contents.contains('\0'))
      return createStringError("it is not bitcode; compile it with -fgpu-rdc");
    return Contents.split("\"target-cpu\"=\"").second.split('"').first.str();
  }
  LLVMContext Context;
  auto Code = getLazyBitcodeModule({Contents, Input.Name}, Context);
  if (!Code)
    return Code.takeError();
  if (!(*Code)->getTargetTriple().isAMDGCN())
    return createStringError("it is bitcode for " +
                             (*Code)->getTargetTriple().str());
  for (const Function &F : **Code)
    if (Attribute Cpu = F.getFnAttribute("target-cpu"); Cpu.isValid())
      return Cpu.getValueAsString().str();
  return "";
}

Error readUnits(const compile::File &Input, std::vector<Unit> &Units);

Error readArchive(const compile::File &Input, std::vector<Unit> &Units) {
  auto Archive = object::Archive::create({Input.Contents, Input.Name});
  if (!Archive)
    return Archive.takeError();
  Error Damage = Error::success();
  for (const object::Archive::Child &Member : (*Archive)->children(Damage)) {
    Expected<MemoryBufferRef> Buffer = Member.getMemoryBufferRef();
    if (!Buffer)
      return Buffer.takeError();
    if (Error E = readUnits(
            {Buffer->getBufferIdentifier().str(), Buffer->getBuffer().str()},
            Units))
      return E;
  }
  return Damage;
}

Error readPlainOrBundled(const compile::File &Input, std::vector<Unit> &Units) {
  auto Bundles = findOffloadBundles(Input.Contents);
  if (!Bundles)
    return Bundles.takeError();
  for (OffloadBundle &Bundle : *Bundles)
    Units.push_back({Input.Name, std::move(Bundle)});
  if (!Bundles->empty())
    return Error::success();
  Expected<std::string> Processor = processorOfUnit(Input);
  if (!Processor)
    return Processor.takeError();
  Units.push_back({Input.Name, {{*Processor, Input.Contents}}});
  return Error::success();
}

Error readUnits(const compile::File &Input, std::vector<Unit> &Units) {
  Error Failure = identify_magic(Input.Contents) == file_magic::archive
                      ? readArchive(Input, Units)
                      : readPlainOrBundled(Input, Units);
  return Failure ? createFileError(Input.Name, std::move(Failure))
                 : Error::success();
}

/// The code of \p Next that runs on \p Target, or null.
const BundleEntry *choose(const Unit &Next, StringRef Target) {
  if (Next.Choices.size() == 1 && Next.Choices.front().TargetId.empty())
    return &Next.Choices.front();
  return selectEntry(Next.Choices, Target);
}

/// The current device's, as in ROCm. Code that was compiled for just one other
/// GPU is linked for that.
Expected<std::string> chooseTarget(ArrayRef<Unit> Units) {
  Expected<std::string> Device = targetOfCurrentDevice();
  for (const Unit &Next : Units) {
    if (Next.Choices.size() != 1 || Next.Choices.front().TargetId.empty())
      continue;
    const std::string &Own = Next.Choices.front().TargetId;
    if (Device && processorOf(*Device) == processorOf(Own))
      break;
    consumeError(Device.takeError());
    return Own;
  }
  return Device;
}

/// A plain bundle with one entry.
std::string makeBundle(StringRef Target, StringRef Contents) {
  std::string Id = ("hip-amdgcn-amd-amdhsa--" + Target).str();
  std::string Bundle = "__CLANG_OFFLOAD_BUNDLE__";
  // The count of entries, then this one's offset, size and length of name.
  uint64_t Fields[] = {1, 0, Contents.size(), Id.size()};
  Fields[1] = Bundle.size() + sizeof(Fields) + Id.size();
  raw_string_ostream Stream(Bundle);
  support::endian::write_array<uint64_t>(Stream, Fields, endianness::little);
  Stream << Id << Contents;
  return Bundle;
}

} // namespace

void Linker::LogBuffer::fill(StringRef Log) const {
  if (Text && Size > 0)
    *llvm::copy(Log.take_front(Size - 1), Text) = '\0';
}

bool Linker::setOptions(ArrayRef<hiprtcJIT_option> Names,
                        ArrayRef<void *> Values) {
  const char *const *Words = nullptr;
  size_t WordCount = 0;
  for (auto [Name, Value] : zip_equal(Names, Values)) {
    // A number takes the place of the pointer.
    auto Number = reinterpret_cast<uintptr_t>(Value);
    if (!Value &&
        is_contained({HIPRTC_JIT_INFO_LOG_BUFFER, HIPRTC_JIT_ERROR_LOG_BUFFER,
                      HIPRTC_JIT_GLOBAL_SYMBOL_NAMES,
                      HIPRTC_JIT_GLOBAL_SYMBOL_ADDRESS,
                      HIPRTC_JIT_IR_TO_ISA_OPT_EXT},
                     Name))
      return false;
    switch (Name) {
    case HIPRTC_JIT_INFO_LOG_BUFFER:
      InfoLog.Text = static_cast<char *>(Value);
      break;
    case HIPRTC_JIT_INFO_LOG_BUFFER_SIZE_BYTES:
      InfoLog.Size = uint32_t(Number);
      break;
    case HIPRTC_JIT_ERROR_LOG_BUFFER:
      ErrorLog.Text = static_cast<char *>(Value);
      break;
    case HIPRTC_JIT_ERROR_LOG_BUFFER_SIZE_BYTES:
      ErrorLog.Size = uint32_t(Number);
      break;
    case HIPRTC_JIT_OPTIMIZATION_LEVEL:
      // CUDA's levels go up to 4.
      Level = std::min(uint32_t(Number), 3U);
      break;
    case HIPRTC_JIT_IR_TO_ISA_OPT_EXT:
      Words = static_cast<const char *const *>(Value);
      break;
    case HIPRTC_JIT_IR_TO_ISA_OPT_COUNT_EXT:
      WordCount = uint32_t(Number);
      break;
    default:
      break;
    }
  }
  if (WordCount > 0 &&
      (!Words || is_contained(ArrayRef(Words, WordCount), nullptr)))
    return false;
  Flags.assign(Words, Words + WordCount);
  return true;
}

Expected<compile::Request> Linker::makeRequest() const {
  std::vector<std::string> Words =
      optionsFromEnvironment("HIPRTC_LINK_OPTIONS_APPEND");
  append_range(Words, Flags);
  Expected<Options> Parsed = parseOptions(Words);
  if (!Parsed)
    return Parsed.takeError();
  std::vector<Unit> Units;
  for (const compile::File &Input : Inputs)
    if (Error E = readUnits(Input, Units))
      return E;
  if (Units.empty())
    return createStringError("there is nothing to link");
  std::string &Target = Parsed->Target;
  if (Target.empty())
    if (Error E = chooseTarget(Units).moveInto(Target))
      return E;

  compile::Request Wanted{
      .Flags = {"-fgpu-rdc", "--hip-link", "--offload-device-only",
                "--no-gpu-bundle-output", "--offload-arch=" + Target,
                "-O" + utostr(Level)}};
  append_range(Wanted.Flags, Parsed->Flags);
  for (const Unit &Next : Units) {
    const BundleEntry *Entry = choose(Next, Target);
    if (!Entry)
      return createStringError("'" + Next.Name + "' has no code for " + Target);
    if (StringRef(Entry->Contents).starts_with("\177ELF"))
      return createStringError("'" + Next.Name +
                               "' is not bitcode; compile it with -fgpu-rdc");
    // The extension .bc has Clang compile the unit first, which text needs.
    Wanted.Inputs.push_back({"unit" + utostr(Wanted.Inputs.size()) +
                                 (isBitcode(Entry->Contents) ? ".o" : ".bc"),
                             makeBundle(Target, Entry->Contents)});
  }
  return Wanted;
}

bool Linker::link() {
  Expected<compile::Request> Wanted = makeRequest();
  compile::Result Made =
      Wanted ? compile::runCompiler(*Wanted)
             : compile::Result{.Log = formatError(Wanted.takeError())};
  (Made.Output ? ErrorLog : InfoLog).fill("");
  (Made.Output ? InfoLog : ErrorLog).fill(Made.Log);
  // hipRTC has no other way to say why.
  if (!Made.Output && !ErrorLog.Text)
    std::fputs(Made.Log.c_str(), stderr);
  Code = Made.Output.value_or("");
  return Made.Output.has_value();
}

} // namespace wavecc::rtc
