//===- ImageBits.cpp - The fields of an image instruction -----------------===//

#include "runtime/machine/decoder/Formats.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace wavecc::sim {

/// \p Stem is the name without IMAGE_ and the counts of its registers.
static ImageFields describeImage(StringRef Stem) {
  using enum ImageFields::KindType;
  using enum ImageFields::LevelType;
  return StringSwitch<ImageFields>(Stem)
      .Cases({"LOAD", "STORE"}, {Texel})
      .Cases({"LOAD_MIP", "STORE_MIP"}, {Texel, GivenLevel})
      // A compute kernel has no neighbouring pixels to take gradients from.
      .Cases({"SAMPLE", "SAMPLE_LZ"}, {Sample})
      .Case("SAMPLE_L", {Sample, GivenLevel})
      .Case("SAMPLE_D", {Sample, Gradients})
      .Case("SAMPLE_D_G16", {Sample, HalfGradients})
      .Case("GATHER4_LZ", {Gather})
      .Default({});
}

void readImageFields(const GpuInfo &Gpu, const Words &Bits, Instruction &I) {
  const ImageLayout &Layout = layoutOf(Gpu).Image;
  StringRef Stem = I.Name.split('_').second.split("_V").first;
  ImageFields Fields = describeImage(Stem);
  if (!Fields.Kind)
    return;
  Fields.Components = Bits.field(Layout.Components, 4);
  Fields.HasHalfAddress = Bits.bit(Layout.A16);
  Fields.HasHalfData = Bits.bit(Layout.D16);
  Fields.IsUnnormalised = Fields.usesSampler() && Bits.bit(Layout.Unnormalised);
  if (Layout.Dimension)
    Fields.Dimension = Bits.field(*Layout.Dimension, 3);
  else
    Fields.HasSlice = Bits.bit(ImageLayout::DeclaresArray);
  I.Image = Fields;
  I.Does = Stem.starts_with("STORE") ? Action::Store : Action::Load;
  I.Memory.UsesDescriptor = true;
  if (Fields.usesSampler() && Gpu.has(GpuFeature::SplitWaitCounters))
    I.CountedBy = WaitClass::Sample;
}

} // namespace wavecc::sim
