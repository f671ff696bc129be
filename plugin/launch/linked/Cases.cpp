//===- Cases.cpp - A summary of a kernel's launches, of bounded size ------===//
//
//   step=1 n=64,  step=2 n=64,  step=3 n=128,  step=4 n=128,  ...
// becomes, once the table is full,
//   step=* n=64,  step=* n=128,  and the latest launches
//
// To make room, the case with the least work joins the one that is most like
// it. Only the inputs on which the two differ are forgotten.
//===----------------------------------------------------------------------===//

#include "plugin/launch/linked/Cases.h"

namespace wavecc::linked {
namespace {

/// A case that had one of this many last launches keeps its place, so that one
/// which begins late has the time to gather work.
constexpr unsigned RecentLaunches = 8;
static_assert(RecentLaunches < Cases::Capacity);

/// Nearly all that a clone gains depends on its block, so one of its sides is
/// worth this many other inputs.
constexpr unsigned WorthOfBlockSide = 8;

uint64_t agreement(const Case &A, const Case &B) {
  uint64_t Agreed = A.Known & B.Known;
  for (uint64_t Left = Agreed; Left; Left &= Left - 1)
    if (int Input = __builtin_ctzll(Left); A.Values[Input] != B.Values[Input])
      Agreed &= ~(uint64_t(1) << Input);
  return Agreed;
}

/// What is lost if only the inputs of \p Kept stay known.
double loss(const Case &From, uint64_t Kept) {
  uint64_t Lost = From.Known & ~Kept;
  uint64_t OfBlock = Lost & (7 << FirstBlockSide);
  return (double(From.Threads) + double(From.Launches)) *
         (__builtin_popcountll(Lost ^ OfBlock) +
          WorthOfBlockSide * __builtin_popcountll(OfBlock));
}

void absorb(Case &Into, const Case &Other) {
  Into.Known = agreement(Into, Other);
  Into.Launches += Other.Launches;
  Into.Graphs += Other.Graphs;
  if (__builtin_add_overflow(Into.Threads, Other.Threads, &Into.Threads))
    Into.Threads = UINT64_MAX;
}

/// Returns the place that has become free.
Case &mergeLightest(Cases &Table) {
  Case *Lightest = nullptr, *Nearest = nullptr;
  for (Case &Each : Table.All)
    if (Each.LastSeen + RecentLaunches < Table.Launches &&
        (!Lightest || Each.Threads < Lightest->Threads))
      Lightest = &Each;
  double LeastLoss = 0;
  for (Case &Each : Table.All) {
    uint64_t Kept = agreement(Each, *Lightest);
    double Loss = loss(Each, Kept) + loss(*Lightest, Kept);
    if (&Each != Lightest && (!Nearest || Loss < LeastLoss)) {
      Nearest = &Each;
      LeastLoss = Loss;
    }
  }
  absorb(*Nearest, *Lightest);
  return *Lightest;
}

} // namespace

void Cases::add(const Case &Launch) {
  ++Launches;
  for (Case *Each = All; Each != All + Count; ++Each)
    if (Each->Known == Launch.Known &&
        agreement(*Each, Launch) == Launch.Known) {
      absorb(*Each, Launch);
      Each->LastSeen = Launches;
      return;
    }
  Case &Place = Count < Capacity ? All[Count++] : mergeLightest(*this);
  Place = Launch;
  Place.LastSeen = Launches;
}

} // namespace wavecc::linked
