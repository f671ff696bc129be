//===- HeaderCache.cpp - Compile HIP on top of precompiled headers --------===//
//
// There are two layers. The base is the header that Clang puts before every HIP
// source, and serves all files with the same flags. On it lies the source's
// prefix (see Prefix.cpp), which serves all files that begin alike.
//
// A layer's key is the frontend's whole command, less what is known not to
// affect parsing. The project's include folders are left out of both the key
// and the build; instead, each use checks that they hide no library header.
//
// The object, the messages and the dependencies must be those of a plain
// compile. Wherever that is in doubt, the plain compile runs.
//===----------------------------------------------------------------------===//

#include "driver/cache/HeaderCache.h"

#include "driver/cache/Directives.h"
#include "driver/cache/Lookups.h"
#include "driver/cache/Prefix.h"
#include "driver/cache/Store.h"
#include "driver/frontend/DependencyFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;
using namespace clang::options;

namespace wavecc {
namespace {

constexpr StringLiteral WrapperHeader = "__clang_hip_runtime_wrapper.h";

constexpr OptionIds Actions = {OPT_emit_obj, OPT_S, OPT_emit_llvm,
                               OPT_emit_llvm_bc, OPT_fsyntax_only};

constexpr OptionIds ProjectFolders = {OPT_I,         OPT_iquote,
                                      OPT_isystem,   OPT_idirafter,
                                      OPT_c_isystem, OPT_cxx_isystem};

/// These name the source and the outputs, or act only after parsing.
constexpr OptionIds Irrelevant = {OPT_INPUT,
                                  OPT_o,
                                  OPT_main_file_name,
                                  OPT_cuid_EQ,
                                  OPT_dumpdir,
                                  OPT_fdebug_compilation_dir_EQ,
                                  OPT_fcoverage_compilation_dir_EQ,
                                  OPT_fcuda_include_gpubinary,
                                  OPT_fembed_offload_object_EQ,
                                  OPT_split_dwarf_file,
                                  OPT_split_dwarf_output,
                                  OPT_opt_record_file,
                                  OPT_stack_usage_file,
                                  OPT_dwarf_debug_flags,
                                  OPT_record_command_line,
                                  OPT_sys_header_deps,
                                  OPT_fdepfile_entry,
                                  OPT_mlink_builtin_bitcode,
                                  OPT_fpass_plugin_EQ,
                                  OPT_plugin_arg,
                                  OPT_mllvm,
                                  OPT_emit_llvm_uselists,
                                  OPT_Rpass_EQ,
                                  OPT_Rpass_missed_EQ,
                                  OPT_Rpass_analysis_EQ,
                                  OPT_fcolor_diagnostics,
                                  OPT_fmessage_length_EQ};

/// These change how headers are found, or observe their being read.
constexpr OptionIds Unsupported = {OPT_UNKNOWN,
                                   OPT_imacros,
                                   OPT_include_pch,
                                   OPT_chain_include,
                                   OPT_ivfsoverlay,
                                   OPT_vfsoverlay,
                                   OPT_remap_file,
                                   OPT_iprefix,
                                   OPT_iwithprefix,
                                   OPT_iwithprefixbefore,
                                   OPT_iwithsysroot,
                                   OPT_F,
                                   OPT_iframework,
                                   OPT_fmodules,
                                   OPT_fmodule_file,
                                   OPT_fmodule_map_file,
                                   OPT_H,
                                   OPT_header_include_file,
                                   OPT_show_includes,
                                   OPT_dependency_file,
                                   OPT_dependency_dot,
                                   OPT_fcoverage_mapping,
                                   OPT_debug_info_macro,
                                   OPT_ftime_trace_EQ,
                                   OPT_diagnostic_serialized_file,
                                   OPT_diagnostic_log_file,
                                   OPT_add_plugin,
                                   OPT_plugin,
                                   OPT_ast_dump,
                                   OPT_ast_dump_EQ,
                                   OPT_ast_dump_all,
                                   OPT_fdump_record_layouts,
                                   OPT_fdump_record_layouts_complete,
                                   OPT_fdump_vtable_layouts,
                                   OPT_femit_all_decls,
                                   OPT_verify,
                                   OPT_verify_EQ};

struct Context {
  const FrontendCall &Call;
  const Redirects &Printed;
  Store Cache;
  SearchPath Path;
  /// The command that builds a layer, without its input and output.
  FrontendCall Builder;
};

/// The layers for one compile, and the part of the prefix that they hold.
struct Layers {
  std::vector<CacheEntry> Entries;
  std::vector<PrefixInclude> Prefix;
};

/// Why no compile with these flags can use the cache, or empty.
std::string whyUnsupported(const FrontendCall &Call) {
  if (const Argument *A = Call.last(Unsupported))
    return "it does not go with " + A->Words.front();
  if (!Call.has(Actions))
    return "nothing is compiled";
  if (!Call.has({OPT_include}) ||
      Call.all(OPT_include).begin()->Values.front() != WrapperHeader)
    return "Clang's HIP headers are switched off";
  // Clang emits no `using` declaration that it takes from a precompiled header.
  if (!is_contained({"", "line-tables-only", "line-directives-only"},
                    Call.value(OPT_debug_info_kind_EQ)))
    return "it would change the debug information";
  if (std::distance(Call.all(OPT_load).begin(), Call.all(OPT_load).end()) > 1)
    return "another plugin may want to see the headers";
  return "";
}

/// Fills in the search path and the builder's command.
void separateProject(Context &C, StringRef SdkIncludes) {
  std::vector<std::string> BuiltIn;
  for (const Argument &A : C.Call.Arguments)
    if (A.Id == OPT_internal_isystem || A.Id == OPT_internal_externc_isystem)
      BuiltIn.push_back(A.Values.front());
  C.Path.Library = {SdkIncludes.str()};
  // conda-forge's Clang adds its own prefix's folder with a configuration file.
  std::string OfClang =
      joinPath(sys::path::parent_path(C.Call.Program), "../include");
  for (const Argument &A : C.Call.all(OPT_isystem))
    if (sys::fs::equivalent(OfClang, A.Values.front()))
      C.Path.Library.push_back(A.Values.front());
  append_range(C.Path.Library, BuiltIn);

  C.Builder.Program = C.Call.Program;
  for (const Argument &A : C.Call.Arguments) {
    if (is_contained(Actions, A.Id) || is_contained(Irrelevant, A.Id) ||
        A.Words.front().starts_with("-coverage-") ||
        (A.Id == OPT_include && A.Values.front() != WrapperHeader))
      continue;
    bool IsProjects = is_contained(ProjectFolders, A.Id) &&
                      none_of(C.Path.Library, [&](const std::string &Folder) {
                        return Folder == A.Values.front() ||
                               sys::fs::equivalent(Folder, A.Values.front());
                      });
    (IsProjects ? C.Path.Project : C.Builder.Arguments).push_back(A);
  }
}

/// Records what the new layer was made from. Fails if that changed meanwhile.
bool describeLayer(CacheEntry &Entry, StringRef List, const Context &C,
                   sys::TimePoint<> Started) {
  StringRef CacheFolder = sys::path::parent_path(Entry.Folder);
  for (const std::string &Header : readDependencyFile(List)) {
    if (StringRef(Header).starts_with(
            (CacheFolder + "/" + CacheEntryPrefix).str()))
      continue;
    // Another working folder would give the name another meaning.
    if (!sys::path::is_absolute(Header))
      return false;
    Entry.Headers.push_back(Header);
  }
  std::vector<std::string> Definitions;
  for (const Argument &Definition : C.Call.all(OPT_D))
    Definitions.push_back(Definition.Values.front());
  const Lookups Found = findLookups(Entry.Headers, Definitions, C.Path);
  Entry.Lookups.assign(Found.Names.begin(), Found.Names.end());
  Entry.Watched.assign(Found.Watched.begin(), Found.Watched.end());

  Entry.WhyUnusable = readFile(C.Printed.Err).empty()
                          ? Found.WhyUnusable
                          : "the headers draw a warning";
  if (Entry.WhyUnusable.empty())
    Entry.Hash = hashOfFile(Entry.pchPath());
  else if (sys::fs::remove(Entry.pchPath()))
    return false;

  sys::TimePoint<> Now = std::chrono::system_clock::now();
  bool Changed = any_of(Found.Watched, [&](const std::string &Path) {
    sys::fs::file_status Status;
    return !sys::fs::status(Path, Status) &&
           Status.getLastModificationTime() >= Started &&
           Status.getLastModificationTime() <= Now;
  });
  // Clang checks the dates of these two.
  append_range(Entry.Watched, std::array{Entry.sourcePath(), Entry.pchPath()});
  return !Entry.Headers.empty() && !Changed;
}

std::optional<CacheEntry> obtainLayer(Context &C, const std::string &Source,
                                      const CacheEntry *Below) {
  Command Words = C.Builder.words({"-emit-pch", "-Wno-unknown-warning-option"});
  std::string Key = Source + stampOf(C.Builder.Program) +
                    stampOf(C.Builder.value(OPT_load)) +
                    stampOf("/proc/self/exe");
  if (Below) {
    assert(Below->WhyUnusable.empty() && "it has no precompiled header");
    append_range(Words, Command{"-include-pch", Below->pchPath()});
    Key += stampOf(Below->pchPath());
  }
  return C.Cache.obtain(Key + quoteCommand(Words), [&](CacheEntry &Entry) {
    if (errorToBool(writeFile(Entry.sourcePath(), Source)))
      return false;
    std::string List = C.Printed.Out + ".d";
    append_range(Words, dependencyFlags(List));
    append_range(Words, Command{"-sys-header-deps", "-o", Entry.pchPath(),
                                Entry.sourcePath()});
    sys::TimePoint<> Started = std::chrono::system_clock::now();
    std::optional<Exit> Ended = expectedToOptional(run(Words, C.Printed));
    if (!Ended || Ended->Status != 0)
      return false;
    return describeLayer(Entry, List, C, Started);
  });
}

/// Why this compile cannot use \p Entry, or empty.
std::string whyUnusable(const std::optional<CacheEntry> &Entry,
                        const SearchPath &Path) {
  if (!Entry)
    return "the headers could not be precompiled into the cache folder";
  if (!Entry->WhyUnusable.empty())
    return Entry->WhyUnusable;
  for (const Argument &A : Path.Project) {
    const std::string &Folder = A.Values.front();
    if (Folder.starts_with("=") || sys::fs::is_regular_file(Folder))
      return Folder + " is not a plain folder";
    StringSet<> Present(from_range, listFolder(Folder));
    for (StringRef Name : Entry->Lookups)
      if ((Name.starts_with(".") || Present.contains(Name.split('/').first)) &&
          sys::fs::is_regular_file(joinPath(Folder, Name)))
        return joinPath(Folder, Name) + " may hide a library header";
  }
  return "";
}

/// Cuts \p Prefix short at the first of the project's macros that the headers
/// of \p Entry may affect. Returns whether it did.
bool cutAtMacro(std::vector<PrefixInclude> &Prefix, const CacheEntry &Entry,
                const FrontendCall &Call) {
  if (all_of(Prefix, [](auto &I) { return I.MacrosBefore.empty(); }))
    return false;
  // A macro from the command line can bring a name into the headers too.
  std::string Text;
  for (const Argument &Definition : Call.all(OPT_D))
    Text += Definition.Values.front() + "\n";
  for (const std::string &Header : Entry.Headers)
    Text += readFile(Header) + "\n";
  auto First = find_if(Prefix, [&](const PrefixInclude &Include) {
    return any_of(Include.MacrosBefore, [&](const MacroUse &Use) {
      return mentions(Text, Use.Name, Use.ChangedBy);
    });
  });
  bool Cuts = First != Prefix.end();
  Prefix.erase(First, Prefix.end());
  return Cuts;
}

Expected<Layers> chooseLayers(Context &C) {
  std::optional<CacheEntry> Base = obtainLayer(C, "", nullptr);
  if (std::string Reason = whyUnusable(Base, C.Path); !Reason.empty())
    return createStringError(Reason);

  std::vector<PrefixInclude> Prefix = scanPrefix(C.Call, C.Path);
  cutAtMacro(Prefix, *Base, C.Call);
  while (!Prefix.empty()) {
    std::string Source;
    for (const PrefixInclude &Include : Prefix)
      Source += "#include <" + Include.Name + ">\n";
    std::optional<CacheEntry> Top = obtainLayer(C, Source, &*Base);
    if (!whyUnusable(Top, C.Path).empty())
      break;
    if (!cutAtMacro(Prefix, *Top, C.Call))
      return Layers{{*Base, *Top}, Prefix};
  }
  return Layers{{*Base}, {}};
}

/// As a precompiled header stores it: without `.` and doubled slashes.
std::string storedName(StringRef File) {
  SmallString<256> Name = File;
  sys::path::remove_dots(Name);
  return std::string(Name);
}

/// Clang lists what is precompiled first, with the cache's own files. This puts
/// the list into the order that a plain compile gives.
Error restoreDependencies(StringRef List, const Layers &Used,
                          const Context &C) {
  StringSet<> IsCached;
  std::vector<std::string> AsFirstRead;
  for (const CacheEntry &Entry : Used.Entries) {
    IsCached.insert(storedName(Entry.sourcePath()));
    for (const std::string &Header : Entry.Headers)
      if (IsCached.insert(storedName(Header)).second)
        AsFirstRead.push_back(Header);
  }
  ArrayRef<std::string> Cached = AsFirstRead;
  std::vector<std::string> Own = readDependencyFile(List);
  erase_if(Own,
           [&](StringRef File) { return IsCached.contains(storedName(File)); });
  if (!C.Call.has({OPT_sys_header_deps}))
    return writeDependencyFile(List, Own);

  auto Source = find(Own, sys::path::remove_leading_dotslash(C.Call.source()));
  if (Source == Own.end())
    return createStringError("the source is not among its own dependencies");
  size_t AfterSource = Source - Own.begin() + 1;

  std::vector<std::string> Files;
  size_t OwnTaken = 0;
  auto TakeOwn = [&](size_t Count) {
    for (; OwnTaken < std::min(Count, Own.size()); ++OwnTaken)
      Files.push_back(Own[OwnTaken]);
  };
  auto TakeCached = [&](size_t Count) {
    append_range(Files, Cached.take_front(Count));
    Cached = Cached.drop_front(Count);
  };
  TakeOwn(AfterSource);
  TakeCached(Used.Entries.front().Headers.size());
  // A project header comes before the first new header included after it.
  for (const PrefixInclude &Include : Used.Prefix) {
    const auto *First = find_if(Cached, [&](const std::string &Header) {
      return Header == Include.Path ||
             sys::fs::equivalent(Header, Include.Path);
    });
    if (First == Cached.end())
      continue;
    TakeCached(First - Cached.begin());
    TakeOwn(AfterSource + Include.ProjectHeadersBefore);
  }
  TakeCached(Cached.size());
  TakeOwn(Own.size());
  return writeDependencyFile(List, Files);
}

int statusOf(const Command &Words, const Redirects &Printed) {
  // As a shell reports it.
  constexpr int CannotRun = 126;
  std::optional<Exit> Ended = expectedToOptional(run(Words, Printed));
  return Ended ? Ended->Status : CannotRun;
}

void log(const FrontendCall &Call, const Twine &Outcome) {
  StringRef Side =
      Call.has({OPT_fcuda_is_device}) ? Call.value(OPT_target_cpu) : "host";
  logCacheUse(Call.source() + " (" + Side + "): " + Outcome);
}

int compile(const Command &Plain, StringRef DependencyFile, Context &C) {
  auto WithoutCache = [&](const Twine &Reason) {
    log(C.Call, "not used, as " + Reason);
    return wasInterrupted() ? 1 : statusOf(Plain, C.Printed);
  };
  if (std::string Reason = whyUnsupported(C.Call); !Reason.empty())
    return WithoutCache(Reason);
  Expected<Layers> Used = chooseLayers(C);
  if (!Used)
    return WithoutCache(toString(Used.takeError()));

  assert(Used->Entries.size() == (Used->Prefix.empty() ? 1 : 2) &&
         "a second layer holds the prefix");
  Command Words = Plain;
  append_range(Words, Command{"-include-pch", Used->Entries.back().pchPath()});
  if (statusOf(Words, C.Printed) != 0) {
    int Status = WithoutCache("the compile failed with it");
    if (Status == 0)
      for_each(Used->Entries, Store::discard);
    return Status;
  }
  // Such a message would show the wrong chain of includes.
  std::string Messages = readFile(C.Printed.Err);
  if (StringRef(Messages).contains("prefix.h:") ||
      StringRef(Messages).contains("<built-in>") ||
      StringRef(Messages).contains("<command line>"))
    return WithoutCache("a message points into the cached headers");
  if (!DependencyFile.empty())
    if (Error E = restoreDependencies(DependencyFile, *Used, C))
      return WithoutCache(toString(std::move(E)));

  std::string Outcome = C.Cache.hasBuilt() ? "built" : "hit";
  for (const PrefixInclude &Include : Used->Prefix)
    Outcome += " <" + Include.Name + ">";
  log(C.Call, Outcome);
  return 0;
}

} // namespace

int compileWithHeaderCache(const FrontendCall &Call, StringRef DependencyFile,
                           const Redirects &Printed, StringRef SdkIncludes) {
  assert(Call.readsHip() && "only HIP's headers are cached");
  assert(!Printed.Out.empty() && !Printed.Err.empty() &&
         "a failed attempt must not reach the user's streams");
  const Command Plain = Call.words(dependencyFlags(DependencyFile));
  std::optional<CacheSettings> Settings =
      expectedToOptional(CacheSettings::read());
  if (!Settings || !Settings->isOn())
    return statusOf(Plain, Printed);

  Context C{Call, Printed, Store(*Settings)};
  separateProject(C, SdkIncludes);
  int Status = compile(Plain, DependencyFile, C);
  if (C.Cache.hasBuilt())
    C.Cache.trim(Settings->SizeLimit);
  return Status;
}

} // namespace wavecc
