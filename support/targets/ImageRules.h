//===- ImageRules.h - What a GPU's texture unit can do --------------------===//

#ifndef WAVECC_SUPPORT_TARGETS_IMAGERULES_H
#define WAVECC_SUPPORT_TARGETS_IMAGERULES_H

#include "support/targets/GpuInfo.h"

namespace wavecc {

/// Whether it has image instructions. All GPUs have buffers with a format.
bool hasImages(const GpuInfo &Gpu);

/// Whether it can filter between the slices of a three-dimensional image.
bool filtersBetweenSlices(const GpuInfo &Gpu);

/// Whether the components that a formatted store leaves out get the value of
/// its first. Otherwise they get zero.
bool repeatsFirstStoredComponent(const GpuInfo &Gpu);

} // namespace wavecc

#endif // WAVECC_SUPPORT_TARGETS_IMAGERULES_H
