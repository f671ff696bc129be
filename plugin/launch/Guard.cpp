//===- Guard.cpp - The launches that a clone may serve --------------------===//

#include "plugin/launch/Guard.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace wavecc;

int64_t Guard::add(Step New) {
  auto Found = llvm::find(Steps, New);
  if (Found == Steps.end())
    Found = Steps.insert(Found, New);
  return Found - Steps.begin();
}

void Guard::conjoin(const Guard &Other,
                    const std::map<Step, int64_t> &Replacements) {
  std::vector<int64_t> Renamed;
  for (Step Each : Other.Steps) {
    if (Each.isBinary())
      Each = {Each.Kind, Renamed[Each.A], Renamed[Each.B]};
    auto Found = Replacements.find(Each);
    Renamed.push_back(Found == Replacements.end() ? add(Each) : Found->second);
  }
  for (auto [Number, Low, High] : Other.Limits)
    Limits.push_back({Renamed[Number], Low, High});
}

size_t Guard::operations() const {
  return Limits.size() + llvm::count_if(Steps, [](const Step &Each) {
           return Each.Kind != Operation::Number;
         });
}
