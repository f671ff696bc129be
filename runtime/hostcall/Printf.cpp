//===- Printf.cpp - Print what a kernel's printf sent ---------------------===//
//
// Output goes through the program's own stdio streams, so it stays in order
// with what the host prints.
//===----------------------------------------------------------------------===//

#include "runtime/hostcall/Printf.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cstdio>

using namespace llvm;

namespace wavecc::hostcall {
namespace {

constexpr uint32_t BufferBytes = 64 << 20;
constexpr size_t WordBytes = 8;

uint64_t numberIn(StringRef Bytes) {
  uint64_t Value = 0;
  copy(Bytes.take_front(sizeof(Value)), reinterpret_cast<char *>(&Value));
  return Value;
}

StringRef consume(StringRef &Data, size_t Size) {
  StringRef Front = Data.take_front(Size);
  Data = Data.substr(Size);
  return Front;
}

StringRef textIn(StringRef Bytes) { return Bytes.split('\0').first; }

/// Hands out the bytes of each argument in turn, or none when they run out.
class Arguments {
public:
  /// HIP pads every argument to a word.
  explicit Arguments(StringRef Data) : Data(Data) {}
  /// OpenCL states their sizes.
  Arguments(StringRef Data, ArrayRef<uint32_t> Sizes)
      : Data(Data), Sizes(Sizes) {}

  StringRef next(bool IsString = false) {
    if (Sizes)
      return consume(Data, Sizes->empty() ? 0 : Sizes->consume_front());
    return consume(Data, IsString ? alignTo(textIn(Data).size() + 1, WordBytes)
                                  : WordBytes);
  }

private:
  StringRef Data;
  std::optional<ArrayRef<uint32_t>> Sizes;
};

struct Conversion {
  /// "%", flags, width and precision.
  std::string Prefix = "%";
  /// OpenCL's vector size.
  unsigned Elements = 1;
  unsigned IntegerBits = 32;
  char Letter = 0;
};

Conversion parseConversion(StringRef &Format, Arguments &Values) {
  Conversion Parsed;
  auto TakeAnyOf = [&](StringRef Letters) {
    return consume(Format, Format.find_first_not_of(Letters));
  };
  for (char Letter : TakeAnyOf("-+ #'0123456789.*")) {
    if (Letter != '*') {
      Parsed.Prefix += Letter;
      continue;
    }
    auto Number = static_cast<int32_t>(numberIn(Values.next()));
    if (Number < 0 && Parsed.Prefix.back() == '.')
      Parsed.Prefix.pop_back();
    else if (Number)
      Parsed.Prefix += std::to_string(Number);
  }
  if (Format.consume_front("v") && Format.consumeInteger(10, Parsed.Elements))
    return Parsed;
  StringRef Length = TakeAnyOf("hlLjzt");
  if (Length == "hh" || Length == "h")
    Parsed.IntegerBits = Length == "h" ? 16 : 8;
  else if (!Length.empty() && Length != "hl")
    Parsed.IntegerBits = 64;
  Parsed.Letter = static_cast<char>(numberIn(consume(Format, 1)));
  return Parsed;
}

template <typename T>
void append(std::string &Text, const std::string &Format, T Value) {
  int Size = std::snprintf(nullptr, 0, Format.c_str(), Value);
  if (Size <= 0)
    return;
  size_t At = Text.size();
  Text.resize(At + Size);
  std::snprintf(Text.data() + At, Size + 1, Format.c_str(), Value);
}

double floatIn(StringRef Bytes, const Conversion &Spec) {
  uint64_t Bits = numberIn(Bytes);
  if (Bytes.size() == 2 || (Spec.Elements > 1 && Spec.IntegerBits == 16))
    return APFloat(APFloat::IEEEhalf(), APInt(16, uint16_t(Bits)))
        .convertToDouble();
  return Bytes.size() == 4 ? bit_cast<float>(uint32_t(Bits))
                           : bit_cast<double>(Bits);
}

void appendElement(std::string &Text, const Conversion &Spec, StringRef Bytes) {
  std::string Plain = Spec.Prefix + Spec.Letter;
  std::string Long = Spec.Prefix + 'l' + Spec.Letter;
  uint64_t Bits = numberIn(Bytes);
  unsigned Width = std::clamp<unsigned>(8 * Bytes.size(), 8, Spec.IntegerBits);
  if (Spec.Letter == 's')
    append(Text, Plain, textIn(Bytes).str().c_str());
  else if (Spec.Letter == 'c')
    append(Text, Plain, static_cast<int>(Bits));
  else if (Spec.Letter == 'p')
    append(Text, Plain, reinterpret_cast<void *>(Bits));
  else if (StringRef("di").contains(Spec.Letter))
    append(Text, Long, SignExtend64(Bits, Width));
  else if (StringRef("ouxX").contains(Spec.Letter))
    append(Text, Long, Bits & maskTrailingOnes<uint64_t>(Width));
  else if (StringRef("aAeEfFgG").contains(Spec.Letter))
    append(Text, Plain, floatIn(Bytes, Spec));
}

int print(std::FILE *Stream, StringRef Format, Arguments Values) {
  std::string Text;
  for (;;) {
    Text += consume(Format, Format.find('%'));
    if (!Format.consume_front("%"))
      break;
    Conversion Spec = parseConversion(Format, Values);
    if (Spec.Letter == '%') {
      Text += '%';
      continue;
    }
    StringRef Bytes = Values.next(Spec.Letter == 's');
    // A vector of three takes the room of four.
    size_t Stride =
        Bytes.size() / std::max<uint64_t>(PowerOf2Ceil(Spec.Elements), 1);
    if (!Stride)
      break;
    for (unsigned Index = 0; Index < Spec.Elements; ++Index) {
      if (Index)
        Text += ',';
      appendElement(Text, Spec, consume(Bytes, Stride));
    }
  }
  return static_cast<int>(std::fwrite(Text.data(), 1, Text.size(), Stream));
}

std::FILE *streamFor(uint64_t Control) { return Control & 1 ? stderr : stdout; }

int printWithInlineFormat(uint64_t Control, StringRef Data) {
  Arguments Values(Data);
  StringRef Format = textIn(Values.next(/*IsString=*/true));
  return print(streamFor(Control), Format, Values);
}

/// A HIP record is a control word with its size, then the format or its hash.
/// The metadata lists formats as "0:0:HASH,FORMAT".
void printHipRecord(StringRef &Data, ArrayRef<std::string> Formats) {
  constexpr uint64_t HasHash = 2;
  uint64_t Control = numberIn(Data.take_front(4));
  StringRef Record =
      consume(Data, std::max<uint64_t>(Control >> 2, 4)).substr(4);
  if (!(Control & HasHash)) {
    printWithInlineFormat(Control, Record);
    return;
  }
  uint64_t Wanted = numberIn(consume(Record, WordBytes));
  for (StringRef Format : Formats)
    if (uint64_t Hash; Format.consume_front("0:0:") &&
                       !Format.consumeInteger(16, Hash) && Hash == Wanted) {
      print(streamFor(Control), Format.substr(1), Arguments(Record));
      return;
    }
}

/// The compiler writes control characters, and colons, as escapes.
std::string unescape(StringRef Format) {
  constexpr StringLiteral Letters = "abfnrv", Codes = "\a\b\f\n\r\v";
  std::string Text;
  while (!Format.empty()) {
    size_t Escape = Format.size() > 1 && Format[0] == '\\'
                        ? Letters.find(Format[1])
                        : StringRef::npos;
    if (Format.consume_front("\\72")) {
      Text += ':';
    } else if (Escape != StringRef::npos) {
      Text += Codes[Escape];
      Format = Format.drop_front(2);
    } else {
      Text += consume(Format, 1);
    }
  }
  return Text;
}

/// An OpenCL record is a number and the arguments. The metadata lists formats
/// as "NUMBER:COUNT:SIZE:...:FORMAT".
void printOpenClRecord(StringRef &Data, ArrayRef<std::string> Formats) {
  std::string Prefix = utostr(numberIn(consume(Data, 4))) + ':';
  for (StringRef Format : Formats) {
    if (!Format.consume_front(Prefix))
      continue;
    auto TakeField = [&] {
      uint32_t Number = 0;
      Format.consumeInteger(10, Number);
      Format.consume_front(":");
      return Number;
    };
    SmallVector<uint32_t> Sizes(std::min<size_t>(TakeField(), Data.size()));
    size_t Total = 0;
    for (uint32_t &Size : Sizes)
      Total += Size = TakeField();
    print(stdout, unescape(Format), Arguments(consume(Data, Total), Sizes));
    return;
  }
  Data = {};
}

} // namespace

int printMessage(StringRef Message) {
  uint64_t Control = numberIn(consume(Message, WordBytes));
  return printWithInlineFormat(Control, Message);
}

PrintfBuffer::PrintfBuffer(sim::DeviceMemory &Memory)
    : Memory(Memory), Start(static_cast<Header *>(Memory.allocate(
                          BufferBytes, sim::MemoryKind::Runtime))) {
  if (Start)
    Start->Capacity = BufferBytes;
}

void PrintfBuffer::print(ArrayRef<std::string> Formats) const {
  if (!Start || Formats.empty())
    return;
  StringRef Data(reinterpret_cast<const char *>(Start + 1),
                 std::min<size_t>(Start->Used, BufferBytes - sizeof(Header)));
  bool IsHip = Formats.front().starts_with("0:0:");
  while (!Data.empty())
    (IsHip ? printHipRecord : printOpenClRecord)(Data, Formats);
}

} // namespace wavecc::hostcall
