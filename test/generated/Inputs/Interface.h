//===- Interface.h - What generated kernels and their runner agree on -----===//

#ifndef WAVECC_TEST_GENERATED_INPUTS_INTERFACE_H
#define WAVECC_TEST_GENERATED_INPUTS_INTERFACE_H

using u8 = unsigned char;
using s8 = signed char;
using u16 = unsigned short;
using s16 = short;
using u32 = unsigned;
using s32 = int;
using u64 = unsigned long;
using s64 = long;

inline constexpr u32 Blocks = 2;
inline constexpr u32 MaxThreads = 160;

/// The words that each thread owns in a buffer of Outputs.
inline constexpr u32 OwnWords = 80, RowWords = 8;

struct Outputs {
  u32 Own[Blocks * MaxThreads * OwnWords];
  u32 Columns[Blocks * MaxThreads * RowWords];
  u32 Target[Blocks * MaxThreads * RowWords];
  u32 Twice[Blocks * MaxThreads * RowWords];
  u32 Results[Blocks * MaxThreads * 4];
  /// Two words for each atomic operation, which all threads share.
  alignas(u64) u32 Totals[18];
};

struct Arguments {
  /// Both are Outputs::Twice.
  u32 *__restrict__ First;
  u32 *__restrict__ Second;
  u32 *__restrict__ Target;
  const u32 *__restrict__ Source;
  /// The same as the kernel's parameter Own.
  u32 *Alias;
  u32 *Totals;
  /// Hides a value from the optimiser.
  u32 Zero;
  u32 Uniform[7];
  u32 Table[16];
};

/// Far is read-only, and takes any signed or unsigned 32-bit index.
#define PARAMETERS                                                             \
  Arguments A, u32 *Own, u32 *Columns, u32 *Results, const u8 *Far

/// What a kernel sees of its launch when it runs on the host.
struct HostThread {
  struct {
    u32 X, Y;
  } Id, Shape;
  u32 Block;
  /// Returns once every thread of the block has called it or ended.
  void (*Barrier)();
};

#endif // WAVECC_TEST_GENERATED_INPUTS_INTERFACE_H
