//===- TextureObjects.h - The settings of a texture -----------------------===//

#ifndef WAVECC_RUNTIME_HIP_TEXTUREOBJECTS_H
#define WAVECC_RUNTIME_HIP_TEXTUREOBJECTS_H

#include "runtime/hip/Hip.h"

namespace wavecc::hip {

hipTextureDesc settingsOf(const textureReference &Reference);

// The driver API has three of them in its HIP_TRSF flags.
unsigned flagsOf(const hipTextureDesc &Settings);
void setFlags(hipTextureDesc &Settings, unsigned Flags);

} // namespace wavecc::hip

#endif // WAVECC_RUNTIME_HIP_TEXTUREOBJECTS_H
