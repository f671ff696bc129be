//===- Main.cpp - wavecc, the compiler driver -----------------------------===//

#include "driver/Plan.h"
#include "driver/Process.h"
#include "support/PassNames.h"

#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace wavecc;

static Expected<int> compile(ArrayRef<const char *> Words, Scratch &Temporary) {
  Expected<CommandLine> Line = parseCommandLine(Words, Personality::Hipcc);
  if (!Line)
    return Line.takeError();
  Expected<Installation> Found = findInstallation(*Line);
  if (!Found)
    return Found.takeError();
  if (Error E = Temporary.create())
    return E;
  Expected<Plan> Planned = makePlan(*Line, *Found, Temporary.folder());
  if (!Planned)
    return Planned.takeError();
  setenv(DisableVariable.data(), Planned->DisabledInLink.c_str(), 1);
  for (const Step &Next : Planned->Steps) {
    Expected<Exit> Ended = run(Next.Words);
    if (!Ended)
      return Ended.takeError();
    if (Ended->Status != 0)
      return Ended->Status;
  }
  return 0;
}

int main(int Count, const char **Words) {
  Scratch Temporary;
  Expected<int> Status = compile(ArrayRef(Words + 1, Count - 1), Temporary);
  if (Status)
    return *Status;
  WithColor::error(errs(), "wavecc") << toString(Status.takeError()) << '\n';
  return 1;
}
