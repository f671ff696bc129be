//===- JobSlots.h - How many jobs may run at once -------------------------===//

#ifndef WAVECC_DRIVER_JOBS_JOBSLOTS_H
#define WAVECC_DRIVER_JOBS_JOBSLOTS_H

#include <string>

namespace wavecc {

/// The first job always has a slot: the one that wavecc itself was given.
class JobSlots {
public:
  /// \p Requested is the user's limit, or 0. make's limit holds in any case.
  explicit JobSlots(unsigned Requested);
  JobSlots(const JobSlots &) = delete;
  ~JobSlots();

  /// Takes a slot if one is free now.
  bool tryAcquire();
  void release();
  /// Whether a slot can become free before one of our own jobs ends.
  bool isShared() const { return Server >= 0; }

private:
  unsigned Limit = 1;
  unsigned InUse = 0;
  /// make's job server, and the tokens taken from it.
  int Server = -1;
  std::string Tokens;
};

} // namespace wavecc

#endif // WAVECC_DRIVER_JOBS_JOBSLOTS_H
