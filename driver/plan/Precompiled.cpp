//===- Precompiled.cpp - A project's own precompiled headers --------------===//
//
// A build system makes one precompiled header, but a HIP source is parsed for
// the host and for each target, and none of those can load one made for C++.
// So a HIP source includes the header's text, and the header cache does the
// precompiling.
//
// A header that is meant for HIP sources need not be valid C++. It is only
// checked, and the file that the build system expects just names it.
//===----------------------------------------------------------------------===//

#include "driver/plan/Parts.h"
#include "support/system/Files.h"

#include "clang/Serialization/ASTBitCodes.h"
#include "llvm/Bitstream/BitstreamReader.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace clang::options;

namespace wavecc::plan {
namespace {

/// The header's absolute path follows, to the end of the file.
constexpr StringLiteral StandInStart = "wavecc header reference 1\n";

/// The main file of the precompiled header \p Contents, or empty.
std::string originalFile(StringRef Contents) {
  if (!Contents.consume_front("CPCH"))
    return "";
  BitstreamCursor Cursor(Contents);
  while (std::optional<BitstreamEntry> Entry =
             expectedToOptional(Cursor.advance())) {
    if (Entry->Kind == BitstreamEntry::SubBlock) {
      if (errorToBool(Entry->ID == clang::serialization::CONTROL_BLOCK_ID
                          ? Cursor.EnterSubBlock(Entry->ID)
                          : Cursor.SkipBlock()))
        break;
      continue;
    }
    if (Entry->Kind != BitstreamEntry::Record)
      break;
    SmallVector<uint64_t> Fields;
    StringRef Blob;
    std::optional<unsigned> Code =
        expectedToOptional(Cursor.readRecord(Entry->ID, Fields, &Blob));
    if (!Code)
      break;
    if (*Code == clang::serialization::ORIGINAL_FILE)
      return Blob.str();
  }
  return "";
}

/// The header to include in place of the precompiled one at \p Path. Empty if
/// Clang is to load that, or to say what is wrong with it.
std::string headerBehind(const Twine &Path, const CommandLine &Line) {
  if (!sys::fs::is_regular_file(Path))
    return "";
  auto Buffer = MemoryBuffer::getFile(Path, false, false);
  if (!Buffer)
    return "";
  StringRef Contents = (*Buffer)->getBuffer();
  if (Contents.consume_front(StandInStart))
    return Contents.str();
  return Line.hasHipSources() ? originalFile(Contents) : "";
}

Argument frontendArgument(const std::string &Word) {
  return {OPT_Xclang, {"-Xclang", Word}, {Word}};
}

bool isFrontendArgument(const Argument &A, StringRef Word) {
  return A.Id == OPT_Xclang && A.Values.front() == Word;
}

/// CMake passes its options straight to the frontend.
void liftFrontendIncludes(std::vector<Argument> &Arguments) {
  for (size_t I = 0; I + 1 < Arguments.size(); ++I) {
    bool IsPrecompiled = isFrontendArgument(Arguments[I], "-include-pch");
    if ((!IsPrecompiled && !isFrontendArgument(Arguments[I], "-include")) ||
        Arguments[I + 1].Id != OPT_Xclang)
      continue;
    Arguments[I].Id = IsPrecompiled ? OPT_include_pch : OPT_include;
    Arguments[I].Values = Arguments[I + 1].Values;
    add(Arguments[I].Words, Arguments[I + 1].Words);
    Arguments.erase(Arguments.begin() + I + 1);
  }
}

} // namespace

CommandLine withHeadersAsText(const CommandLine &Line) {
  CommandLine Result = Line;
  liftFrontendIncludes(Result.Arguments);

  bool Replaces = false;
  for (Argument &A : Result.Arguments) {
    if (A.Id != OPT_include)
      continue;
    // Clang's driver would take these in place of the header.
    for (StringRef Suffix : {".pch", ".gch"}) {
      std::string Header = headerBehind(A.Values.front() + Suffix, Line);
      Replaces |= !Header.empty();
      if (!Header.empty() && !sys::fs::exists(A.Values.front()))
        A.Values = {Header};
    }
  }
  std::string Loaded = headerBehind(Result.value(OPT_include_pch), Line);
  if (Loaded.empty() && !Replaces)
    return Line;

  if (!Loaded.empty()) {
    Result.remove({OPT_include_pch});
    // Last, since it was precompiled with the same flags, and so after them.
    if (none_of(Result.all(OPT_include), [&](const Argument &A) {
          return sys::fs::equivalent(A.Values.front(), Loaded);
        }))
      Result.Arguments.push_back({OPT_include, {}, {Loaded}});
  }
  // Unlike the driver, the frontend looks for no precompiled form of a header.
  std::vector<Argument> Arguments;
  for (const Argument &A : Result.Arguments) {
    if (A.Id == OPT_include) {
      Arguments.push_back(frontendArgument("-include"));
      Arguments.push_back(frontendArgument(A.Values.front()));
    } else {
      Arguments.push_back(A);
    }
  }
  Result.Arguments = std::move(Arguments);
  return Result;
}

Expected<std::vector<Step>> hipHeaderSteps(const Context &C,
                                           StringRef TempFolder) {
  CommandLine Check = C.Line;
  Check.remove({OPT_c});
  erase_if(Check.Arguments, [](const Argument &A) {
    return isFrontendArgument(A, "-emit-pch");
  });
  std::string Header;
  for (Argument &Input : Check.Arguments) {
    if (Input.Id == OPT_INPUT) {
      Header = Input.Values.front();
      Input.Language = "hip";
    }
  }
  std::string Output =
      C.Line.has({OPT_o}) ? C.Line.value(OPT_o).str() : Header + ".pch";
  // Its warnings come with the sources that include it.
  Check.Arguments.push_back({OPT_w, {"-w"}});
  Check.Arguments.push_back({OPT_fsyntax_only, {"-fsyntax-only"}});
  std::vector<Step> Steps = hipSteps({Check, C.Found}, TempFolder);
  if (C.Line.has({OPT__HASH_HASH_HASH}))
    return Steps;

  std::string StandIn = joinPath(TempFolder, "header.pch");
  if (Error E = writeFile(StandIn, StandInStart.str() + absolutePath(Header)))
    return E;
  Steps.push_back({{"cp", "--", StandIn, Output}});
  return Steps;
}

} // namespace wavecc::plan
