//===- CodeObject.cpp - What a code object says about its kernels ---------===//

#include "support/CodeObject.h"
#include "support/KernelDeclaration.h"
#include "support/OffloadBundle.h"
#include "support/targets/GpuInfo.h"

#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/Object/ELF.h"

using namespace llvm;

namespace wavecc {
namespace {

Error malformed(const Twine &Cause) {
  return createStringError("malformed code object: " + Cause);
}

/// A metadata node, read leniently: what is absent or of another type is empty.
class Node {
public:
  explicit Node(msgpack::DocNode Value = {}) : Value(Value) {}

  Node operator[](StringRef Key) {
    if (!is(msgpack::Type::Map))
      return Node();
    auto Found = Value.getMap().find(Key);
    return Found == Value.getMap().end() ? Node() : Node(Found->second);
  }
  std::vector<Node> elements() {
    if (!is(msgpack::Type::Array))
      return {};
    return {Value.getArray().begin(), Value.getArray().end()};
  }
  std::string text() const {
    return is(msgpack::Type::String) ? Value.getString().str() : "";
  }
  uint32_t number() const {
    if (is(msgpack::Type::Boolean))
      return Value.getBool();
    if (is(msgpack::Type::UInt))
      return std::min<uint64_t>(Value.getUInt(), UINT32_MAX);
    return 0;
  }

private:
  bool is(msgpack::Type Type) const {
    return !Value.isEmpty() && Value.getKind() == Type;
  }

  msgpack::DocNode Value;
};

Expected<KernelMetadata> readKernel(Node Map) {
  KernelMetadata Kernel{
      .Name = Map[".name"].text(),
      .Symbol = Map[".symbol"].text(),
      .Kind = Map[".kind"].text(),
      .KernargBytes = Map[".kernarg_segment_size"].number(),
      .Vgprs = Map[".vgpr_count"].number(),
      .Agprs = Map[".agpr_count"].number(),
      .Sgprs = Map[".sgpr_count"].number(),
      .VgprSpills = Map[".vgpr_spill_count"].number(),
      .SgprSpills = Map[".sgpr_spill_count"].number(),
      .ScratchBytes = Map[".private_segment_fixed_size"].number(),
      .LdsBytes = Map[".group_segment_fixed_size"].number(),
      .WaveSize = Map[".wavefront_size"].number(),
      .MaxWorkgroupSize = Map[".max_flat_workgroup_size"].number(),
      .UsesDynamicStack = Map[".uses_dynamic_stack"].number() != 0,
      .UniformWorkgroups = Map[".uniform_work_group_size"].number() != 0};
  if (Kernel.Kind.empty())
    Kernel.Kind = "normal";
  if (Kernel.Name.empty() || Kernel.Symbol.empty())
    return malformed("a kernel has no name");
  if ((Kernel.WaveSize != 32 && Kernel.WaveSize != 64) ||
      !Kernel.MaxWorkgroupSize)
    return malformed("kernel '" + Kernel.Name +
                     "' has no valid wave and workgroup size");

  std::vector<Node> Required = Map[".reqd_workgroup_size"].elements();
  for (auto [Size, Value] : zip(Kernel.RequiredWorkgroupSize, Required))
    Size = Value.number();
  if (Kernel.RequiredWorkgroupSize[0] &&
      is_contained(Kernel.RequiredWorkgroupSize, 0))
    return malformed("kernel '" + Kernel.Name +
                     "' requires an empty workgroup");

  for (Node Entry : Map[".args"].elements()) {
    KernelArgument Argument{.Name = Entry[".name"].text(),
                            .Kind = Entry[".value_kind"].text(),
                            .Offset = Entry[".offset"].number(),
                            .Size = Entry[".size"].number(),
                            .PointeeAlign = Entry[".pointee_align"].number()};
    if (uint64_t(Argument.Offset) + Argument.Size > Kernel.KernargBytes)
      return malformed("an argument of '" + Kernel.Name +
                       "' lies outside its argument block");
    Kernel.Arguments.push_back(std::move(Argument));
  }
  return Kernel;
}

/// msgpack::Document compares the keys of a map as it reads them, and cannot
/// compare arrays or maps, so damaged keys are refused beforehand. Hand-written
/// kernels have numbers as keys, besides strings.
bool hasOnlySimpleKeys(StringRef Blob) {
  struct Container {
    bool IsMap;
    size_t ItemsLeft;
  };
  msgpack::Reader Reader(Blob);
  SmallVector<Container> Open = {{false, 1}};
  while (!Open.empty()) {
    if (!Open.back().ItemsLeft) {
      Open.pop_back();
      continue;
    }
    msgpack::Object Item;
    if (!expectedToOptional(Reader.read(Item)).value_or(false))
      return false;
    bool IsKey = Open.back().ItemsLeft-- % 2 == 0 && Open.back().IsMap;
    if (IsKey && Item.Kind != msgpack::Type::String &&
        Item.Kind != msgpack::Type::UInt && Item.Kind != msgpack::Type::Int)
      return false;
    if (Item.Kind == msgpack::Type::Map)
      Open.push_back({true, 2 * Item.Length});
    else if (Item.Kind == msgpack::Type::Array)
      Open.push_back({false, Item.Length});
  }
  return true;
}

ParameterDeclaration readParameter(Node Map) {
  return {.TypeName = Map[".type_name"].text(),
          .AddressSpace = Map[".address_space"].text(),
          .Access = Map[".access"].text(),
          .IsConst = Map[".is_const"].number() != 0,
          .IsRestrict = Map[".is_restrict"].number() != 0,
          .IsVolatile = Map[".is_volatile"].number() != 0};
}

KernelDeclaration readDeclaration(Node Map) {
  KernelDeclaration Kernel{.VectorTypeHint = Map[".vec_type_hint"].text()};
  std::vector<Node> Hint = Map[".workgroup_size_hint"].elements();
  for (auto [Size, Value] : zip(Kernel.WorkgroupSizeHint, Hint))
    Size = Value.number();
  for (Node Entry : Map[".args"].elements())
    if (!KernelArgument{.Kind = Entry[".value_kind"].text()}.isHidden())
      Kernel.Parameters.push_back(readParameter(Entry));
  return Kernel;
}

Error appendNote(Node Root, CodeObjectMetadata &Metadata) {
  std::string Target = Root["amdhsa.target"].text();
  Metadata.TargetId = StringRef(Target).substr(Target.find("gfx"));
  for (Node Format : Root["amdhsa.printf"].elements())
    Metadata.PrintfFormats.push_back(Format.text());
  for (Node Map : Root["amdhsa.kernels"].elements())
    if (Error Cause = readKernel(Map).moveInto(Metadata.Kernels.emplace_back()))
      return Cause;
  return Error::success();
}

/// A link of several objects keeps the note of each.
Error forEachNote(StringRef Data, function_ref<Error(Node Root)> Read) {
  if (!isCodeObject(Data))
    return malformed("it is not an AMDGPU ELF file");
  auto File = object::ELF64LEFile::create(Data);
  if (!File)
    return malformed(toString(File.takeError()));
  auto Sections = File->sections();
  if (!Sections)
    return malformed(toString(Sections.takeError()));

  for (const auto &Section : *Sections) {
    if (Section.sh_type != ELF::SHT_NOTE)
      continue;
    if (Section.sh_offset > Data.size() || Section.sh_size > Data.size())
      return malformed("a note lies outside the file");
    SmallVector<StringRef> Blobs;
    Error Cause = Error::success();
    for (const auto &Note : File->notes(Section, Cause))
      if (Note.getType() == ELF::NT_AMDGPU_METADATA)
        Blobs.push_back(Note.getDescAsStringRef(4));
    if (Cause)
      return malformed(toString(std::move(Cause)));
    for (StringRef Blob : Blobs) {
      msgpack::Document Document;
      if (!hasOnlySimpleKeys(Blob) ||
          !Document.readFromBlob(Blob, /*Multi=*/false))
        return malformed("its metadata is not valid MessagePack");
      if (Error Cause = Read(Node(Document.getRoot())))
        return Cause;
    }
  }
  return Error::success();
}

unsigned wavesByRegisters(const KernelMetadata &Kernel,
                          const MultiprocessorLimits &Limits) {
  uint64_t Vgprs = alignTo(std::max(Kernel.Vgprs, 1U), Limits.VgprGranule);
  unsigned Waves =
      std::min<unsigned>(Limits.WavesPerSimd, Limits.Vgprs / Vgprs);
  if (Limits.Sgprs && Kernel.Sgprs)
    Waves = std::min(Waves, Limits.Sgprs / Kernel.Sgprs);
  return Waves;
}

unsigned workgroupsByLds(const KernelMetadata &Kernel,
                         const MultiprocessorLimits &Limits,
                         uint64_t DynamicLdsBytes) {
  uint64_t Bytes = SaturatingAdd<uint64_t>(Kernel.LdsBytes, DynamicLdsBytes);
  return Limits.LdsBytes / std::max<uint64_t>(Bytes, 1);
}

} // namespace

bool isCodeObject(StringRef Data) {
  constexpr size_t MachineOffset = offsetof(ELF::Elf64_Ehdr, e_machine);
  return Data.size() >= sizeof(ELF::Elf64_Ehdr) &&
         Data.starts_with(ELF::ElfMagic) &&
         support::endian::read16le(Data.data() + MachineOffset) ==
             ELF::EM_AMDGPU;
}

bool allowsSramEcc(StringRef Data) {
  assert(isCodeObject(Data) && "only a code object has these flags");
  uint32_t Setting = support::endian::read32le(
                         Data.data() + offsetof(ELF::Elf64_Ehdr, e_flags)) &
                     ELF::EF_AMDGPU_FEATURE_SRAMECC_V4;
  return Setting == ELF::EF_AMDGPU_FEATURE_SRAMECC_ANY_V4 ||
         Setting == ELF::EF_AMDGPU_FEATURE_SRAMECC_ON_V4;
}

Expected<CodeObjectMetadata> readCodeObjectMetadata(StringRef Data) {
  CodeObjectMetadata Metadata;
  if (Error Cause = forEachNote(
          Data, [&](Node Root) { return appendNote(Root, Metadata); }))
    return Cause;
  if (Metadata.TargetId.empty())
    return malformed("it has no metadata of version 4 or later");
  return Metadata;
}

KernelDeclaration readKernelDeclaration(StringRef Data, StringRef Name) {
  KernelDeclaration Found;
  cantFail(forEachNote(Data, [&](Node Root) {
    for (Node Map : Root["amdhsa.kernels"].elements())
      if (Map[".name"].text() == Name)
        Found = readDeclaration(Map);
    return Error::success();
  }));
  return Found;
}

unsigned residentWorkgroups(const KernelMetadata &Kernel, StringRef TargetId,
                            unsigned WorkgroupSize, uint64_t DynamicLdsBytes) {
  MultiprocessorLimits Limits =
      gpuNamed(processorOf(TargetId)).limitsFor(Kernel.WaveSize);
  unsigned WavesPerGroup =
      divideCeil(std::max(WorkgroupSize, 1U), Kernel.WaveSize);
  return std::min(wavesByRegisters(Kernel, Limits) * Limits.Simds /
                      WavesPerGroup,
                  workgroupsByLds(Kernel, Limits, DynamicLdsBytes));
}

unsigned occupancy(const KernelMetadata &Kernel, StringRef TargetId,
                   unsigned WorkgroupSize, uint64_t DynamicLdsBytes) {
  MultiprocessorLimits Limits =
      gpuNamed(processorOf(TargetId)).limitsFor(Kernel.WaveSize);
  uint64_t WavesPerGroup = divideCeil(
      WorkgroupSize ? WorkgroupSize : Kernel.MaxWorkgroupSize, Kernel.WaveSize);
  uint64_t WavesByLds = divideCeil(
      workgroupsByLds(Kernel, Limits, DynamicLdsBytes) * WavesPerGroup,
      Limits.Simds);
  return std::min<uint64_t>(wavesByRegisters(Kernel, Limits), WavesByLds);
}

} // namespace wavecc
