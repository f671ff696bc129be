//===- Unsupported.h - Entry points that the simulator lacks --------------===//

#ifndef WAVECC_RUNTIME_API_UNSUPPORTED_H
#define WAVECC_RUNTIME_API_UNSUPPORTED_H

namespace wavecc::api {

/// Says on standard error that \p What is unsupported, and returns
/// hipErrorNotSupported, which also becomes the thread's last error.
int reportUnsupported(const char *What);

} // namespace wavecc::api

// The callee never touches its arguments, so one signature serves for all.
#define WAVECC_UNSUPPORTED_ENTRY_POINT(Name)                                   \
  extern "C" [[gnu::weak, gnu::visibility("default")]] int Name() {            \
    return wavecc::api::reportUnsupported(#Name);                              \
  }

#endif // WAVECC_RUNTIME_API_UNSUPPORTED_H
