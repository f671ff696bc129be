//===- Report.cpp - Tell the user why a kernel was stopped ----------------===//

#include "runtime/machine/observers/Report.h"
#include "support/CodeObject.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace wavecc::sim {

Site::Site(const LaunchInfo &Launch, uint64_t BlockNumber, unsigned Wave,
           unsigned Lane)
    : Launch(Launch), Block(Launch.blockIndex(BlockNumber)) {
  Index3 Size = Launch.blockSize(Block);
  uint32_t Number =
      std::min(Wave * Launch.Lanes + Lane, Size[0] * Size[1] * Size[2] - 1);
  Thread = {Number % Size[0], Number / Size[0] % Size[1],
            Number / Size[0] / Size[1]};
}

std::string describeSource(ArrayRef<SourceFrame> Frames, StringRef Indent) {
  std::string Lines;
  for (const SourceFrame &Frame : Frames)
    if (Frame.Line)
      Lines += formatv("\n{0}{1} {2}:{3}:{4} in {5}", Indent,
                       Lines.empty() ? "source:     " : "  inlined at",
                       Frame.File, Frame.Line, Frame.Column, Frame.Function);
  return Lines;
}

std::string printInstruction(const DecodedImage &Instructions, uint64_t Pc) {
  std::string Text = Instructions.print(Pc);
  return formatv("{0}{1}at {2:x}", Text, Text.empty() ? "" : " ", Pc);
}

std::string describeInstruction(const LaunchInfo &Launch, uint64_t Pc) {
  return printInstruction(*Launch.Instructions, Pc) +
         describeSource(Launch.Sources->framesAt(Pc), "  ");
}

std::string describeKernel(StringRef Symbol) {
  StringRef Variant = variantOf(Symbol);
  return demangle(stableSymbolName(originalOf(Symbol))) +
         (Variant.empty() ? "" : ", variant " + Variant.str());
}

Error makeFault(FaultKind Kind, const Twine &Headline, const Site &Where,
                uint64_t Pc, const Twine &Details) {
  return make_error<Fault>(
      Kind,
      formatv("{0}\n"
              "  kernel:      {1}\n"
              "  block:       ({2:$[, ]})\n"
              "  thread:      ({3:$[, ]})\n"
              "  instruction: {4}{5}",
              Headline.str(), describeKernel(Where.Launch.Request.KernelName),
              iterator_range(Where.Block), iterator_range(Where.Thread),
              describeInstruction(Where.Launch, Pc), Details.str()));
}

static StringRef describe(MemoryKind Kind) {
  switch (Kind) {
  case MemoryKind::Device:
    return "device memory";
  case MemoryKind::Pinned:
    return "pinned host memory";
  case MemoryKind::Managed:
    return "managed memory";
  case MemoryKind::Registered:
    return "registered host memory";
  case MemoryKind::Image:
    return "code and device variables";
  case MemoryKind::Runtime:
    return "the runtime's memory";
  }
  return "";
}

std::string describePosition(const Allocation &A, uint64_t Address) {
  std::string Position =
      Address < A.Base ? formatv("{0} bytes before", A.Base - Address)
      : A.contains(Address)
          ? formatv("{0} bytes into", Address - A.Base).str()
          : formatv("{0} bytes after", Address - A.end()).str();
  if (A.Pages == Backing::None)
    return formatv("{0} the {1}-byte reservation at {2:x}", Position, A.Size,
                   A.Base);
  if (A.Pages == Backing::Mapped)
    return formatv("{0} the {1}{2}-byte mapping at {3:x}", Position,
                   A.Freed ? "former " : "", A.Size, A.Base);
  return formatv("{0} {1} {2}-byte allocation of {3} at {4:x}", Position,
                 A.Freed ? "the freed" : "the", A.Size, describe(A.Kind),
                 A.Base);
}

std::string describeNearest(const DeviceMemory &Memory, uint64_t Address) {
  std::optional<Allocation> Nearest = Memory.nearest(Address);
  if (!Nearest)
    return "\n  nearest:     nothing is allocated";
  const Allocation &A = *Nearest;
  std::string Text = "\n  nearest:     " + describePosition(A, Address);
  constexpr uint64_t NullPageBytes = 1 << 20, FarAway = uint64_t(1) << 40;
  if (Address < NullPageBytes)
    Text += "\n  note:        this is a null pointer, or close to one";
  else if (AbsoluteDifference(Address, A.Base) > FarAway)
    Text += "\n  note:        this may be a pointer to ordinary host memory";
  return Text;
}

namespace {
/// Why a device cannot touch an address that lies within an allocation.
struct Refusal {
  StringRef Memory;
  std::string Note;
};
} // namespace

static std::optional<Refusal> refusalOf(const Allocation &A, unsigned Device,
                                        bool Writes) {
  if (A.Pages == Backing::None || (A.Freed && A.Pages == Backing::Mapped))
    return Refusal{"unmapped memory"};
  if (A.Freed)
    return Refusal{"freed memory"};
  if (A.Access.allows(Device, Writes))
    return std::nullopt;
  if (A.Access.allows(Device, /*Writes=*/false))
    return Refusal{"read-only memory"};
  if (A.Pages == Backing::Mapped)
    return Refusal{
        "inaccessible memory",
        formatv("device {0} has not been given access to this mapping",
                Device)};
  return Refusal{"another device's memory",
                 formatv("the kernel runs on device {0}, which has no peer "
                         "access to device {1}",
                         Device, A.Access.Owner)};
}

Error reportViolation(const Violation &V, const Site &Where) {
  const LaunchInfo &Launch = Where.Launch;
  const MemoryOp &Op = *V.Op;
  if (V.Cause == Violation::BadDescriptor)
    return makeFault(
        FaultKind::BadAccess,
        Twine("the descriptor is not that of ") +
            (Op.Source->Pipe == Unit::Image ? "an image"
                                            : "a buffer with a format"),
        Where, Op.Source->Address,
        "\n  note:        tex1Dfetch reads only textures over linear memory, "
        "and the other functions only the rest");
  StringRef SpaceName = V.Where == Space::Global ? "global"
                        : V.Where == Space::Lds  ? "LDS"
                                                 : "scratch";
  std::string What = formatv("{0} {1} of {2} byte{3}", SpaceName,
                             Op.Kind == Access::Load    ? "read"
                             : Op.Kind == Access::Store ? "write"
                                                        : "atomic",
                             unsigned(Op.Bytes), Op.Bytes == 1 ? "" : "s");
  std::string Headline = "out-of-bounds " + What;
  std::string Details = formatv("\n  address:     {0:x}", V.Address);
  if (V.Cause == Violation::BaseOutside) {
    Headline = What + " whose base lies outside its aperture";
    Details = formatv("\n  base:        {0:x}\n  offset:      {1}", V.Address,
                      Op.Offset);
  } else if (V.Cause == Violation::Misaligned) {
    Headline = "misaligned " + What;
  } else if (V.Cause == Violation::AtomicOnScratch) {
    Headline = What + ", which the hardware cannot do";
  } else if (V.Where == Space::Global) {
    std::optional<Allocation> Nearest = Launch.Memory.nearest(V.Address);
    std::optional<Refusal> Cause;
    if (Nearest && Nearest->contains(V.Address))
      Cause = refusalOf(*Nearest, Launch.Request.By.Device,
                        Op.Kind != Access::Load);
    if (Cause)
      Headline = What + " in " + Cause->Memory.str();
    Details += describeNearest(Launch.Memory, V.Address);
    if (Cause && !Cause->Note.empty())
      Details += "\n  note:        " + Cause->Note;
  } else {
    bool IsLds = V.Where == Space::Lds;
    Details = formatv("\n  address:     offset {0}\n  nearest:     the {1} has "
                      "{2} bytes of {3}",
                      int32_t(V.Address), IsLds ? "block" : "thread",
                      IsLds ? Launch.LdsBytes : Launch.ScratchBytes, SpaceName);
  }
  return makeFault(FaultKind::BadAccess, Headline, Where, Op.Source->Address,
                   Details);
}

} // namespace wavecc::sim
