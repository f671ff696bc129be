//===- OpenMP.cpp - Tell OpenMP offloading from OpenMP on the host --------===//
//
// To Clang, -fopenmp with --offload-arch asks for offloading. But HIP projects
// give both flags to every file, and mean threads on the host. Only a target
// construct in the source tells the two apart.
//===----------------------------------------------------------------------===//

#include "driver/plan/Parts.h"
#include "support/system/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace clang::options;

namespace wavecc::plan {
namespace {

bool hasTargetConstruct(const Argument &Source, const Context &C,
                        StringRef TempFolder) {
  // A pipe can be read only once.
  if (!sys::fs::is_regular_file(Source.Values.front()))
    return false;
  CommandLine Scan = C.Line;
  Scan.remove({OPT_INPUT, OPT_o, OPT_offload_targets_EQ, OPT_save_temps_EQ,
               OPT__HASH_HASH_HASH});
  erase_if(Scan.Arguments, [](const Argument &A) {
    StringRef Word = A.Words.front();
    return Word.starts_with("-M") || Word.starts_with("-Wp,-M");
  });
  append_range(Scan.Arguments,
               ArrayRef<Argument>{Source, {OPT_E, {"-E"}}, {OPT_w, {"-w"}}});
  // The compile itself will report an error.
  std::string Text =
      expectedToOptional(
          outputOf(hipSteps({Scan, C.Found}, TempFolder).front().Words))
          .value_or("");

  // `declare target` alone runs nothing, and Clang's omp.h has it.
  Regex Construct(R"((^ *# *pragma +omp +|directive *\( *)target([^_a-z]|$))");
  return any_of(split(Text, '\n'), [&](StringRef Line) {
    return Line.contains("target") && Construct.match(Line);
  });
}

} // namespace

std::string openMPOffloadCause(const Context &C, StringRef TempFolder) {
  if (C.Line.lastPhase() < Phase::Compile)
    return "";
  for (const Argument &A : C.Line.Arguments)
    if (StringRef Word = A.Words.front();
        Word.starts_with("-fopenmp-targets=") && Word.contains("amdgcn"))
      return "'" + Word.str() + "' asks for it";
  if (!C.Inputs.OpenMPObject.empty())
    return "'" + C.Inputs.OpenMPObject + "' was compiled for it";

  const Argument *Target =
      C.Line.last({OPT_offload_arch_EQ, OPT_offload_targets_EQ});
  if (!Target || !C.usesOpenMP())
    return "";
  // In HIP, Clang itself refuses the construct.
  for (const Argument &Input : C.Line.inputs())
    if (Input.IsSource && !Input.isHip() && !Input.isOpenCL() &&
        hasTargetConstruct(Input, C, TempFolder))
      return "'" + Target->Words.front() + "' asks for it in '" +
             Input.Values.front() + "'";
  return "";
}

} // namespace wavecc::plan
