//===- GuardWriter.h - Turn assumptions into the steps of a guard ---------===//

#ifndef WAVECC_PLUGIN_LAUNCH_BOUNDS_GUARDWRITER_H
#define WAVECC_PLUGIN_LAUNCH_BOUNDS_GUARDWRITER_H

#include "plugin/launch/bounds/Assumptions.h"

#include "llvm/ADT/ArrayRef.h"

namespace wavecc {

/// Makes Result hold only where the assumptions do. Equal steps are shared.
void writeGuard(llvm::ArrayRef<const Assumption *> Assumptions,
                const FormulaContext &Formulas, Guard &Result);

/// Returns the number of a step that has the formula's value.
int64_t writeFormula(const Formula &F, const FormulaContext &Formulas,
                     Guard &Result);

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_BOUNDS_GUARDWRITER_H
