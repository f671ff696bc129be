//===- TexelTaps.h - From coordinates to texels and their weights ---------===//

#ifndef WAVECC_RUNTIME_MACHINE_SEMANTICS_TEXELTAPS_H
#define WAVECC_RUNTIME_MACHINE_SEMANTICS_TEXELTAPS_H

#include "runtime/machine/semantics/ImageOp.h"

namespace wavecc::sim {

struct Tap {
  /// Zero for a texel outside the image, whose channels are all zero.
  uint64_t Address;
  /// Those of a lane add up to one, except in a gather.
  double Weight;
};

/// What one lane reads or writes. It has no tap whose weight is zero.
struct LaneTaps {
  /// The corners of a cube, in each of two levels.
  static constexpr unsigned Most = 16;

  unsigned Count;
  Tap All[Most];

  void add(uint64_t Address, double Weight = 1) {
    All[Count++] = {Address, Weight};
  }
};

/// For one run of an image instruction.
class TapFinder {
public:
  TapFinder(Wave &W, const ImageOp &Op, const ImageDescriptor &Image);

  /// How many of ImageOp::Address the instruction reads.
  unsigned addressRows() const;
  void find(unsigned Lane, LaneTaps &Out) const;

private:
  /// Where a coordinate lies along one axis.
  struct AxisTaps {
    /// Negative beyond the edge.
    int64_t Texels[2] = {};
    double WeightOfSecond = 0;
  };

  uint32_t element(unsigned Lane, unsigned FirstRow, unsigned Number,
                   bool IsHalf) const;
  float floatElement(unsigned Lane, unsigned FirstRow, unsigned Number,
                     bool IsHalf) const;
  float coordinate(unsigned Lane, unsigned Number) const;
  ImageLevel level(unsigned Number) const;
  uint64_t addressOf(const ImageLevel &Level, int64_t X, int64_t Y,
                     int64_t Z) const;

  void findTexel(unsigned Lane, LaneTaps &Out) const;
  double levelOfDetail(unsigned Lane) const;
  int64_t sampledSlice(unsigned Lane) const;
  AxisTaps sampleAxis(unsigned Lane, const ImageLevel &Level,
                      unsigned Axis) const;
  void sampleLevel(unsigned Lane, const ImageLevel &Level, double Weight,
                   LaneTaps &Out) const;

  Wave &W;
  const ImageOp &Op;
  const ImageFields &Fields;
  const ImageDescriptor &Image;
  const ImageLevel FirstLevel;
  SamplerDescriptor Sampler;

  // The address has gradients, then coordinates, a slice and a level.
  unsigned GradientRows = 0;
  unsigned Axes;
  bool HasSlice, IsCube;
};

} // namespace wavecc::sim

#endif
