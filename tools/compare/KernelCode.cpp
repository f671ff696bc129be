//===- KernelCode.cpp - The compiled kernels of a build -------------------===//

#include "tools/compare/KernelCode.h"

#include "support/CodeObject.h"
#include "support/OffloadBundle.h"
#include "llvm-c/Disassembler.h"
#include "llvm-c/Target.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Endian.h"

#include <map>

using namespace llvm;

namespace wavecc::compare {
namespace {

struct Function {
  std::string Name;
  StringRef Bytes;
  /// Instructions, which are indented, and labels.
  std::vector<std::string> Lines;
  /// The addresses of the functions that it calls or takes the address of.
  std::vector<uint64_t> Callees;
};

struct CompiledKernel {
  std::string Name;
  /// The original comes first.
  std::vector<Version> Versions;
  bool HasBufferedPrintf = false;
};

using FunctionsByAddress = std::map<uint64_t, Function>;
/// In the order in which they were first seen.
using KernelsByTarget =
    std::vector<std::pair<std::string, std::vector<CompiledKernel>>>;

} // namespace

static constexpr StringLiteral Indent = "  ";
/// An instruction is one or more words, and a literal is one more.
static constexpr int WordSize = 4;

static Expected<FunctionsByAddress> findFunctions(StringRef CodeObject) {
  auto Elf = object::ObjectFile::createELFObjectFile({CodeObject, "code"});
  if (!Elf)
    return Elf.takeError();
  FunctionsByAddress Functions;
  auto &File = cast<object::ELFObjectFileBase>(**Elf);
  auto Add = [&](object::ELFSymbolRef Symbol) -> Error {
    if (Symbol.getELFType() != ELF::STT_FUNC || Symbol.getSize() == 0)
      return Error::success();
    StringRef Name, Contents;
    uint64_t Address = 0;
    object::section_iterator Section = File.section_end();
    if (Error Failure =
            joinErrors(joinErrors(Symbol.getName().moveInto(Name),
                                  Symbol.getAddress().moveInto(Address)),
                       Symbol.getSection().moveInto(Section)))
      return Failure;
    if (Section == File.section_end())
      return Error::success();
    if (Error Failure = Section->getContents().moveInto(Contents))
      return Failure;
    Functions[Address] = {
        Name.str(),
        Contents.substr(Address - Section->getAddress(), Symbol.getSize())};
    return Error::success();
  };
  // A stripped code object has only the dynamic symbols.
  for (auto Symbols : {File.symbols(), File.getDynamicSymbolIterators()})
    for (object::ELFSymbolRef Symbol : Symbols)
      if (Error Failure = Add(Symbol))
        return Failure;
  return Functions;
}

/// Numbers the targets of branches, so that they read alike in both builds.
static std::vector<std::string>
withLabels(std::map<uint64_t, std::string> Instructions) {
  std::map<uint64_t, uint64_t> TargetOf;
  std::map<uint64_t, std::string> Labels;
  for (const auto &[Offset, Text] : Instructions) {
    const auto [Mnemonic, Operand] = StringRef(Text).split(' ');
    // A branch counts words from the instruction after it.
    int Words = 0;
    if ((Mnemonic == "s_branch" || Mnemonic.starts_with("s_cbranch_")) &&
        !Operand.getAsInteger(0, Words))
      Labels[TargetOf[Offset] = Offset + WordSize + WordSize * int16_t(Words)];
  }
  for (auto [Number, Label] : enumerate(Labels))
    Label.second = ".L" + utostr(Number + 1);

  std::vector<std::string> Lines;
  for (auto &[Offset, Text] : Instructions) {
    if (auto Label = Labels.find(Offset); Label != Labels.end())
      Lines.push_back(Label->second + ":");
    if (auto Target = TargetOf.find(Offset); Target != TargetOf.end())
      Text.replace(Text.find(' ') + 1, Text.size(), Labels[Target->second]);
    Lines.push_back(Indent.str() + Text);
  }
  return Lines;
}

static void disassemble(LLVMDisasmContextRef Disassembler, uint64_t Address,
                        Function &F, const FunctionsByAddress &All) {
  std::map<uint64_t, std::string> Instructions;
  // A function's address is s_getpc's result plus the next literal added to it.
  std::optional<uint64_t> ProgramCounter;
  for (uint64_t Offset = 0; Offset < F.Bytes.size();) {
    char Buffer[512];
    const StringRef Rest = F.Bytes.substr(Offset);
    const size_t Size = LLVMDisasmInstruction(
        Disassembler, const_cast<uint8_t *>(Rest.bytes_begin()), Rest.size(),
        Address + Offset, Buffer, sizeof(Buffer));
    const StringRef Text = Size ? StringRef(Buffer).trim() : "(no instruction)";
    Instructions[Offset] = Text;
    Offset += Size ? Size : WordSize;

    if (Text.starts_with("s_getpc_b64") || Text.starts_with("s_get_pc_i64")) {
      ProgramCounter = Address + Offset;
    } else if (ProgramCounter && Text.starts_with("s_add_") &&
               Size > WordSize) {
      const uint64_t Target =
          *ProgramCounter +
          int32_t(support::endian::read32le(Rest.data() + WordSize));
      if (All.contains(Target))
        F.Callees.push_back(Target);
      ProgramCounter.reset();
    }
  }
  F.Lines = withLabels(std::move(Instructions));
}

static Version measure(const KernelMetadata &Metadata, StringRef TargetId,
                       uint64_t Address, const FunctionsByAddress &Functions) {
  Version K = {variantOf(Metadata.Name).str()};
  SetVector<uint64_t> Reached;
  Reached.insert(Address);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const Function &F = Functions.at(Reached[Next]);
    if (Next > 0)
      K.Listing.push_back("function " + displayName(F.Name) + ":");
    append_range(K.Listing, F.Lines);
    Reached.insert_range(F.Callees);
  }
  for (StringRef Line : K.Listing)
    if (Line.consume_front(Indent)) {
      ++K.Counts[Metric::CodeInstructions];
      K.Counts[Metric::CodeFlat] += Line.starts_with("flat_");
    }
  K.Counts[Metric::Vgprs] = Metadata.Vgprs;
  K.Counts[Metric::Sgprs] = Metadata.Sgprs;
  K.Counts[Metric::ScratchBytes] = Metadata.ScratchBytes;
  K.Counts[Metric::LdsBytes] = Metadata.LdsBytes;
  K.Counts[Metric::CodeOccupancy] = occupancy(Metadata, TargetId);
  return K;
}

static Error readCodeObject(StringRef Data, KernelsByTarget &Targets) {
  Expected<CodeObjectMetadata> Metadata = readCodeObjectMetadata(Data);
  if (!Metadata)
    return Metadata.takeError();
  auto Target = find_if(Targets, [&](const auto &Entry) {
    return Entry.first == Metadata->TargetId;
  });
  std::vector<CompiledKernel> &Kernels =
      Target != Targets.end()
          ? Target->second
          : Targets.emplace_back(Metadata->TargetId, 0).second;
  if (Metadata->Kernels.empty())
    return Error::success();
  Expected<FunctionsByAddress> Functions = findFunctions(Data);
  if (!Functions)
    return Functions.takeError();

  const std::unique_ptr<void, decltype(&LLVMDisasmDispose)> Disassembler(
      LLVMCreateDisasmCPUFeatures(
          "amdgcn-amd-amdhsa", processorOf(Metadata->TargetId).str().c_str(),
          Metadata->Kernels.front().WaveSize == 32 ? "+wavefrontsize32"
                                                   : "+wavefrontsize64",
          nullptr, 0, nullptr, nullptr),
      &LLVMDisasmDispose);
  if (!Disassembler)
    return createStringError("cannot disassemble " + Metadata->TargetId);
  StringMap<const KernelMetadata *> KernelNamed;
  for (const KernelMetadata &Kernel : Metadata->Kernels)
    KernelNamed[Kernel.Name] = &Kernel;
  for (auto &[Address, F] : *Functions)
    disassemble(Disassembler.get(), Address, F, *Functions);
  StringMap<size_t> Position;
  for (bool OfClones : {false, true})
    for (const auto &[Address, F] : *Functions) {
      const KernelMetadata *Kernel = KernelNamed.lookup(F.Name);
      const StringRef Original = originalOf(F.Name);
      if (!Kernel || (Original != F.Name) != OfClones)
        continue;
      const auto [At, IsNew] = Position.try_emplace(Original, Kernels.size());
      if (IsNew)
        Kernels.push_back(
            {.Name = stableSymbolName(Original).str(),
             .HasBufferedPrintf =
                 any_of(Kernel->Arguments, [](const KernelArgument &Each) {
                   return Each.Kind == "hidden_printf_buffer";
                 })});
      // In a device link, each file brings its own clones of a template.
      std::vector<Version> &Versions = Kernels[At->second].Versions;
      if (!is_contained(map_range(Versions, std::mem_fn(&Version::Variant)),
                        variantOf(F.Name)))
        Versions.push_back(
            measure(*Kernel, Metadata->TargetId, Address, *Functions));
    }
  return Error::success();
}

static Error readFile(const std::string &Path, KernelsByTarget &Targets) {
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  const StringRef Data = (*File)->getBuffer();
  if (isCodeObject(Data))
    return readCodeObject(Data, Targets);
  Expected<std::vector<OffloadBundle>> Bundles = findOffloadBundles(Data);
  if (!Bundles)
    return Bundles.takeError();
  for (const OffloadBundle &Bundle : *Bundles)
    for (const BundleEntry &Entry : Bundle)
      if (Error Failure = readCodeObject(Entry.Contents, Targets))
        return Failure;
  return Error::success();
}

/// Several files may have a kernel of one name. The Nth pairs with the Nth.
static std::vector<Kernel> pairKernels(std::vector<CompiledKernel> Stock,
                                       std::vector<CompiledKernel> Wavecc) {
  std::vector<Kernel> Kernels;
  std::multimap<std::string, size_t> Unpaired;
  for (CompiledKernel &K : Stock) {
    Unpaired.emplace(K.Name, Kernels.size());
    Version &Only = K.Versions.front();
    Kernels.push_back({K.Name, {Only.Counts}, std::move(Only.Listing)});
  }
  for (CompiledKernel &K : Wavecc) {
    const auto [First, End] = Unpaired.equal_range(K.Name);
    Kernel &Pair =
        First != End ? Kernels[First->second] : Kernels.emplace_back(K.Name);
    Pair.Counts.Wavecc = K.Versions.front().Counts;
    Pair.Versions = std::move(K.Versions);
    Pair.HasBufferedPrintf = K.HasBufferedPrintf;
    if (First != End)
      Unpaired.erase(First);
  }
  return Kernels;
}

Expected<std::vector<TargetReport>>
readKernels(const Both<std::vector<std::string>> &Files) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();

  Both<KernelsByTarget> Targets;
  for (auto [Stock, Wavecc] : zip_equal(Files.Stock, Files.Wavecc))
    if (Error Failure = joinErrors(readFile(Stock, Targets.Stock),
                                   readFile(Wavecc, Targets.Wavecc)))
      return Failure;

  std::vector<TargetReport> Reports;
  for (auto [Stock, Wavecc] : zip(Targets.Stock, Targets.Wavecc))
    Reports.push_back({.Arch = Stock.first,
                       .Kernels = pairKernels(std::move(Stock.second),
                                              std::move(Wavecc.second))});
  return Reports;
}

static bool mentions(const Kernel &K, ArrayRef<StringRef> Words) {
  return any_of(K.StockListing, [&](StringRef Line) {
    return any_of(Words, [&](StringRef Word) { return Line.contains(Word); });
  });
}

bool readsClock(const Kernel &K) {
  return mentions(
      K, {"s_memtime", "s_memrealtime", "SHADER_CYCLES", "GET_REALTIME"});
}

bool mayPrint(const Kernel &K) {
  return K.HasBufferedPrintf || mentions(K, {"MSG_INTERRUPT"});
}

} // namespace wavecc::compare
