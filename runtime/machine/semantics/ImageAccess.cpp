//===- ImageAccess.cpp - Load, filter and store texels --------------------===//

#include "runtime/machine/Texels.h"
#include "runtime/machine/semantics/Numbers.h"
#include "runtime/machine/semantics/TexelTaps.h"
#include "runtime/machine/semantics/Transfer.h"
#include "support/targets/ImageRules.h"

namespace wavecc::sim {

std::optional<unsigned> placeOfComponent(const Instruction &I,
                                         unsigned Component, unsigned Tap) {
  unsigned Mask = I.Image.Components;
  if (!(Mask >> Component & 1))
    return std::nullopt;
  if (I.Image.Kind == ImageFields::Gather)
    return Tap;
  return std::popcount(Mask % (1u << Component)) +
         (I.Memory.Half == RegisterHalf::High);
}

std::optional<unsigned> placeOfStoredComponent(const ImageOp &Op,
                                               unsigned Component) {
  const Instruction &I = *Op.Access->Source;
  std::optional<unsigned> Place = placeOfComponent(I, Component);
  if (Place || !repeatsFirstStoredComponent(*Op.Gpu))
    return Place;
  return placeOfComponent(I, std::countr_zero(I.Image.Components));
}

namespace {

/// One run of an image instruction, or of a buffer instruction with a format.
class ImageAccess {
public:
  ImageAccess(Wave &W, const ImageOp &Op)
      : W(W), Op(Op), I(*Op.Access->Source), Exec(W.exec()) {}

  void load();
  void store();

private:
  bool findBufferTaps();
  bool findImageTaps();
  bool findTaps();
  U64 transfer(unsigned Number);

  U32 readPlace(unsigned Lane, unsigned Place) const;
  void writePlace(unsigned Lane, unsigned Place, U32 Value) const;
  void writeColour(unsigned Lane, const Colour &Value, unsigned Tap) const;

  Wave &W;
  const ImageOp &Op;
  const Instruction &I;
  const U64 Exec;
  TexelFormat Format;
  unsigned AddressRows = 0;
  /// Only those of the active lanes are set.
  LaneTaps Taps[MaxLanes];
};

} // namespace

bool ImageAccess::findBufferTaps() {
  const U32 *Words = W.at(Op.Resource);
  std::optional<TexelFormat> Found = decodeBufferFormat(*Op.Gpu, Words);
  BufferDescriptor Buffer(Words);
  if (!Found || Buffer.isScratch())
    return false;
  Format = *Found;
  AddressRows = 2;
  for (unsigned Lane : SetBits(Exec)) {
    auto [Address, Room] = Buffer.locate(
        W.at(Op.Address[0])[Lane], W.at(Op.Address[1])[Lane] + I.Memory.Offset,
        W.read<U32>(Op.Access->ScalarOffset));
    Taps[Lane].Count = 0;
    Taps[Lane].add(Room < Format.bytes() ? 0 : Address);
  }
  return true;
}

bool ImageAccess::findImageTaps() {
  std::optional<ImageDescriptor> Image =
      ImageDescriptor::decode(*Op.Gpu, W.at(Op.Resource));
  if (!Image)
    return false;
  Format = Image->Format;
  TapFinder Finder(W, Op, *Image);
  AddressRows = Finder.addressRows();
  for (unsigned Lane : SetBits(Exec))
    Finder.find(Lane, Taps[Lane]);
  return true;
}

/// Returns false if there is nothing to access.
bool ImageAccess::findTaps() {
  if (!Exec)
    return false;
  if (I.Pipe == Unit::Buffer ? findBufferTaps() : findImageTaps())
    return true;
  W.Port->report({Violation::BadDescriptor, Op.Access, Space::Global, 0,
                  unsigned(std::countr_zero(Exec))});
  return false;
}

/// Moves the tap \p Number between memory and ImageOp::Texels. Returns the
/// lanes that have such a tap, be it outside the image.
U64 ImageAccess::transfer(unsigned Number) {
  U32 *Addresses = W.registerAt(Op.TexelAddresses);
  TexelTap Seen = {Op, Format, Exec, AddressRows, Number};
  U64 Having = 0, Inside = 0;
  for (unsigned Lane : SetBits(Exec)) {
    if (Number >= Taps[Lane].Count)
      continue;
    auto [Address, Weight] = Taps[Lane].All[Number];
    Addresses[Lane] = Address;
    Addresses[MaxLanes + Lane] = Address >> 32;
    Having |= U64(1) << Lane;
    Inside |= U64(Address != 0) << Lane;
    Seen.BlendedLanes |= U64(Weight != 1) << Lane;
  }
  if (Number && !Inside)
    return Having;
  const std::vector<Step> &Steps =
      Op.Transfers[llvm::find(TexelWidths, Format.bytes()) - TexelWidths];
  W.Tap = &Seen;
  W.writeMask(sgprRef(sreg::Exec), Inside);
  Steps.front().Run(W, Steps.data());
  W.writeMask(sgprRef(sreg::Exec), Exec);
  W.Tap = nullptr;
  return Having;
}

U32 ImageAccess::readPlace(unsigned Lane, unsigned Place) const {
  const U32 *Data = W.at(Op.Data) + Lane;
  if (!I.Image.HasHalfData)
    return Data[Place * MaxLanes];
  auto Half = uint16_t(Data[Place / 2 * MaxLanes] >> Place % 2 * 16);
  if (Format.Number == NumberFormat::Sint)
    return int16_t(Half);
  return Format.isInteger() ? Half : bitsOf(fromHalf(Half));
}

/// Places must be written in rising order.
void ImageAccess::writePlace(unsigned Lane, unsigned Place, U32 Value) const {
  U32 *Data = W.registerAt(Op.Data) + Lane;
  if (!I.Image.HasHalfData) {
    Data[Place * MaxLanes] = Value;
    return;
  }
  U32 &Both = Data[Place / 2 * MaxLanes];
  if (Op.FillsRegisters && (Place % 2 == 0 || I.Image.dataPlaces() == 1))
    Both = 0;
  if (!Format.isInteger())
    Value = toHalf(std::bit_cast<float>(Value));
  Both = Place % 2 ? packHalves(Both, Value) : packHalves(Value, Both >> 16);
}

void ImageAccess::writeColour(unsigned Lane, const Colour &Value,
                              unsigned Tap) const {
  for (unsigned Component : SetBits(I.Image.Components))
    if (std::optional<unsigned> Place = placeOfComponent(I, Component, Tap))
      writePlace(Lane, *Place, Value[Component]);
}

void ImageAccess::load() {
  if (!findTaps()) {
    for (unsigned Lane : SetBits(Exec))
      for (unsigned Tap = 0; Tap < I.Image.dataPlaces(); ++Tap)
        writeColour(Lane, {}, Tap);
    return;
  }
  const U32 *Texels = W.registerAt(Op.Texels);
  // Exact for halves and bytes, since a weight has at most 32 bits.
  double Sums[MaxLanes][4];
  unsigned MostTaps = 0;
  for (unsigned Lane : SetBits(Exec))
    MostTaps = std::max(MostTaps, Taps[Lane].Count);
  for (unsigned Number = 0; Number < MostTaps; ++Number)
    for (unsigned Lane : SetBits(transfer(Number))) {
      auto [Address, Weight] = Taps[Lane].All[Number];
      Texel Packed = {};
      for (unsigned N = 0; Address && 4 * N < Format.bytes(); ++N)
        Packed[N] = Texels[N * MaxLanes + Lane];
      Colour Value = unpackTexel(Format, Packed);
      if (Weight != 1) {
        for (auto [Sum, Bits] : llvm::zip(Sums[Lane], Value)) {
          double Term = Weight * std::bit_cast<float>(Bits);
          Sum = Number ? Sum + Term : Term;
          Bits = bitsOf(float(Sum));
        }
        if (Number + 1 < Taps[Lane].Count)
          continue;
      }
      writeColour(Lane, Value, Number);
    }
}

void ImageAccess::store() {
  if (!findTaps())
    return;
  U32 *Texels = W.registerAt(Op.Texels);
  for (unsigned Lane : SetBits(Exec)) {
    Colour Value = {};
    for (auto [Component, Bits] : llvm::enumerate(Value))
      if (std::optional<unsigned> Place = placeOfStoredComponent(Op, Component))
        Bits = readPlace(Lane, *Place);
    for (auto [N, Dword] : llvm::enumerate(packTexel(Format, Value)))
      Texels[N * MaxLanes + Lane] = Dword;
  }
  transfer(0);
}

Handler imageHandler(const Instruction &I) {
  if (I.Does == Action::Store)
    return plain<[](Wave &W, const Step &S) {
      ImageAccess(W, *S.Image).store();
    }>();
  return plain<[](Wave &W, const Step &S) {
    ImageAccess(W, *S.Image).load();
  }>();
}

} // namespace wavecc::sim
