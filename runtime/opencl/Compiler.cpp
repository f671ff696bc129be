//===- Compiler.cpp - OpenCL's three kinds of build, done by wavecc -------===//
//
// A compiled object is bitcode that no pass has seen. A link optimises the
// whole program, as a build does, so functions of another object are inlined
// and may use local memory.
//===----------------------------------------------------------------------===//

#include "runtime/opencl/Compiler.h"
#include "runtime/opencl/Images.h"
#include "support/OffloadBundle.h"
#include "support/OpenCLBuilds.h"
#include "support/compile/ResultCache.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace wavecc::opencl {
namespace {

using Flags = std::vector<std::string>;

/// The first line of a binary that is no executable is this, "object" or
/// "library", and the target. Each module follows its size and a colon.
constexpr StringLiteral BitcodeMagic = "wavecc OpenCL bitcode, version 1: ";

/// These allow a link to change results. It takes no such liberty.
constexpr StringLiteral LinkPermissions[] = {
    "-cl-denorms-are-zero", "-cl-no-signed-zeros",
    "-cl-no-signed-zeroes", "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only", "-cl-fast-relaxed-math"};

BuildResult refuseOptions(Error Cause) {
  return {.Log = "error: " + toString(std::move(Cause)) + "\n",
          .HasBadOptions = true};
}

/// The user's flags count for more than the program's.
bool isOverridden(StringRef Option) {
  return is_contained(RelaxedOpenCLOptions, Option) &&
         is_contained(compile::splitFlags(std::getenv(compile::FlagsVariable)),
                      "-fno-fast-math");
}

/// OpenCL's options, and those of Clang's that neither name an input nor choose
/// the output. Clang judges the rest of each word.
Expected<Flags> readCompilerOptions(StringRef Options) {
  constexpr StringLiteral TakeValues[] = {"-D", "-U", "-I", "-include",
                                          "-mllvm"};
  constexpr StringLiteral Prefixes[] = {"-cl-", "-D", "-U", "-I", "-W",
                                        "-O",   "-g", "-f", "-m", "-R"};
  const Flags Words = compile::splitFlags(Options);
  Flags Read;
  for (ArrayRef Rest = Words; !Rest.empty();) {
    StringRef Word = Rest.consume_front();
    // ROCm's, for which sections its binaries have.
    if (Word.starts_with("-fbin-") || Word.starts_with("-fno-bin-") ||
        isOverridden(Word))
      continue;
    Read.push_back(Word.str());
    if (is_contained(TakeValues, Word)) {
      if (Rest.empty())
        return createStringError("the option '" + Word + "' needs a value");
      Read.push_back(Rest.consume_front());
    } else if (Word != "-w" && none_of(Prefixes, [&](StringRef Prefix) {
                 return Word.starts_with(Prefix);
               })) {
      return createStringError("unknown option '" + Word + "'");
    }
  }
  return Read;
}

Flags withDefaults(const Flags &Own) {
  // Programs were written for compilers that only warn of such pointers.
  Flags All = {"--offload-arch=" + targetId(), "-D__OPENCL_VERSION__=120",
               "-Wno-error=incompatible-pointer-types"};
  if (hasImages())
    All.emplace_back("-D__IMAGE_SUPPORT__=1");
  append_range(All, Own);
  return All;
}

/// Names the files of a request that are to be kept. Empty if none are.
std::string keptStem(const compile::Request &Wanted) {
  SmallString<128> Folder(StringRef(std::getenv(KeepVariable)));
  if (Folder.empty() || sys::fs::make_absolute(Folder))
    return "";
  // Bitcode depends on the user's flags, and a name must not.
  std::string Identity = join(Wanted.Flags, " ");
  for (const compile::File &Each :
       concat<const compile::File>(Wanted.Inputs, Wanted.Headers))
    if (!StringRef(Each.Name).ends_with(".bc"))
      Identity += Each.Contents;
  static std::atomic<unsigned> Links = 0;
  if (Wanted.Inputs.size() > 1)
    Identity += utostr(Links++);
  const std::string Hash = utohexstr(xxh3_64bits(Identity), /*LowerCase=*/true,
                                     /*Width=*/2 * sizeof(uint64_t));
  return (Folder + "/" + KeptPrefix + Hash.substr(0, KeptHashDigits)).str();
}

/// The file appears in one step, since another build may be reading it.
void keep(const std::string &Path, StringRef Contents) {
  const std::string Draft = Path + "." + utostr(get_threadid());
  std::error_code Code =
      sys::fs::create_directories(sys::path::parent_path(Path));
  int Descriptor = -1;
  if (!Code)
    Code = sys::fs::openFileForWrite(Draft, Descriptor);
  if (!Code)
    Code = compile::writeAndClose(Descriptor, Contents);
  if (!Code)
    Code = sys::fs::rename(Draft, Path);
  if (Code)
    errs() << "wavecc-run: cannot keep '" << Path << "' for " << KeepVariable
           << ": " << Code.message() << '\n';
}

/// A diagnostic's quotation of the source is indented.
std::string withoutRemarks(StringRef Log) {
  std::string Rest;
  bool InRemark = false;
  for (StringRef Line : split(Log.rtrim('\n'), '\n')) {
    if (!Line.starts_with(" "))
      InRemark = Line.contains("remark: ") && Line.contains("=wavecc");
    if (!InRemark && !Line.empty())
      Rest += Line.str() + '\n';
  }
  return Rest;
}

/// The first input is the source.
BuildResult run(compile::Request Wanted, cl_program_binary_type Type) {
  const std::string Stem = keptStem(Wanted);
  if (!Stem.empty()) {
    // Remarks and line tables then name a file that outlasts the build.
    const std::string Source = Stem + KeptSourceSuffix.str();
    keep(Source, Wanted.Inputs.front().Contents);
    Wanted.Inputs.erase(Wanted.Inputs.begin());
    append_range(Wanted.Flags,
                 Flags{"-Rpass=wavecc", "-Rpass-missed=wavecc", Source});
  }
  compile::Result Done = compile::runCompiler(Wanted);
  if (!Stem.empty()) {
    keep(Stem + KeptLogSuffix.str(), Done.Log);
    if (Done.Output && Type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
      keep(Stem + KeptCodeSuffix.str(), *Done.Output);
    Done.Log = withoutRemarks(Done.Log);
  }
  if (Done.Output)
    return {{Type, {std::move(*Done.Output)}}, std::move(Done.Log)};
  const Regex BadOption(
      "^([a-z0-9-]+: )?error: (unknown argument|invalid .*value|unsupported)",
      Regex::Newline);
  return {.Log = Done.Log, .HasBadOptions = BadOption.match(Done.Log)};
}

BuildResult linkExecutable(std::vector<std::string> Modules) {
  compile::Request Wanted = {withDefaults({}), {{"link.cl", ""}}};
  for (auto [Index, Module] : enumerate(Modules))
    Wanted.Inputs.push_back({utostr(Index + 1) + ".bc", std::move(Module)});
  return run(std::move(Wanted), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
}

Error checkTarget(StringRef BuiltFor) {
  if (targetIdMatches(BuiltFor, targetId()))
    return Error::success();
  return createStringError("the binary is for " + BuiltFor +
                           ", and the device is a " + targetId() +
                           "; compile with --offload-arch=" + targetId() +
                           ", or run with another --arch");
}

Error checkExecutable(StringRef Bytes) {
  if (isOffloadBundle(Bytes))
    return createStringError(
        "the binary is a bundle, which ROCm's OpenCL does not read; compile "
        "for one --offload-arch");
  Expected<CodeObjectMetadata> Metadata = readCodeObjectMetadata(Bytes);
  if (!Metadata)
    return Metadata.takeError();
  const auto File = cantFail(object::ELF64LEFile::create(Bytes));
  if (File.getHeader().e_type != ELF::ET_DYN)
    return createStringError("the binary has not been linked");
  if (none_of(cantFail(File.sections()), [&](const auto &Section) {
        return expectedToOptional(File.getSectionName(Section)) == ".strtab";
      }))
    return createStringError(
        "the binary has been stripped of .strtab, which ROCm needs");
  return checkTarget(Metadata->TargetId);
}

Expected<Binary> parseBitcode(StringRef Bytes) {
  auto [Header, Rest] = Bytes.split('\n');
  auto [Kind, BuiltFor] = Header.split(' ');
  Binary Read = {cl_program_binary_type(
      Kind == "library" ? CL_PROGRAM_BINARY_TYPE_LIBRARY
                        : CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT)};
  do {
    size_t Size = 0;
    if (Rest.consumeInteger(10, Size) || !Rest.consume_front(":") ||
        Size > Rest.size())
      return createStringError("the binary is cut short or damaged");
    Read.Parts.push_back(Rest.take_front(Size).str());
    Rest = Rest.drop_front(Size);
  } while (!Rest.empty());
  if (Error Cause = checkTarget(BuiltFor))
    return Cause;
  return Read;
}

} // namespace

std::string Binary::serialise() const {
  if (!isLinkable())
    return Parts.empty() ? "" : Parts.front();
  std::string Bytes =
      (BitcodeMagic +
       (Type == CL_PROGRAM_BINARY_TYPE_LIBRARY ? "library " : "object ") +
       targetId() + "\n")
          .str();
  for (const std::string &Module : Parts)
    Bytes += utostr(Module.size()) + ":" + Module;
  return Bytes;
}

Expected<Binary> Binary::parse(StringRef Bytes) {
  if (Bytes.consume_front(BitcodeMagic))
    return parseBitcode(Bytes);
  // An ELF file is read in place, and the program's copy may not be aligned.
  Binary Read = {CL_PROGRAM_BINARY_TYPE_EXECUTABLE, {Bytes.str()}};
  if (Error Cause = checkExecutable(Read.Parts.front()))
    return Cause;
  return Read;
}

BuildResult buildSource(StringRef Source, StringRef Options) {
  Expected<Flags> Own = readCompilerOptions(Options);
  if (!Own)
    return refuseOptions(Own.takeError());
  return run({withDefaults(*Own), {{"program.cl", Source.str()}}},
             CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
}

BuildResult compileSource(StringRef Source, StringRef Options,
                          std::vector<compile::File> Headers) {
  Expected<Flags> Own = readCompilerOptions(Options);
  if (!Own)
    return refuseOptions(Own.takeError());
  append_range(*Own,
               Flags{"-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"});
  return run(
      {withDefaults(*Own), {{"program.cl", Source.str()}}, std::move(Headers)},
      CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
}

BuildResult buildBinary(const Binary &Given, StringRef Options) {
  if (Expected<Flags> Own = readCompilerOptions(Options); !Own)
    return refuseOptions(Own.takeError());
  return Given.isExecutable() ? BuildResult{Given}
                              : linkExecutable(Given.Parts);
}

BuildResult linkModules(std::vector<std::string> Modules, StringRef Options) {
  const Flags Words = compile::splitFlags(Options);
  const bool MakesLibrary = is_contained(Words, "-create-library");
  for (StringRef Word : Words) {
    if (Word == "-enable-link-options" && !MakesLibrary)
      return refuseOptions(
          createStringError("-enable-link-options needs -create-library"));
    if (Word != "-create-library" && Word != "-enable-link-options" &&
        !is_contained(LinkPermissions, Word))
      return refuseOptions(
          createStringError("'" + Word + "' is no option of a link"));
  }
  if (MakesLibrary)
    return {{CL_PROGRAM_BINARY_TYPE_LIBRARY, std::move(Modules)}};
  return linkExecutable(std::move(Modules));
}

} // namespace wavecc::opencl
