// The records in which kernels log their output. The device library includes this too.
#pragma once

#include <stdint.h>

namespace ompjit::abi {

/// A record is this header, then `bytes` of payload, padded to a multiple of 8.
///
/// One call of `printf` or one Fortran statement is a chain of records: one that begins it, its
/// items, then `End`. Threads' chains interleave in the log; each is printed whole at its `End`.
struct LogRecord {
  enum Kind : uint32_t {
    Unfinished, ///< Its writer has not filled it in yet.
    Printf,     ///< Begins a chain with a C format. Each argument is a `Bits` or a `Text`.
    Plain,      ///< Begins a chain with text to print as it is. So are the `Text`s in it.
    List,       ///< Begins a list-directed statement on the unit `detail`.
    Formatted,  ///< Begins a statement on the unit `detail`, with its format.
    Flush,      ///< Begins a FLUSH of the unit `detail`.
    Bits,       ///< A `uint64_t`.
    Text,
    Data,    ///< Fortran values, side by side. `detail` is a `LogType`.
    Control, ///< The value of the specifier `detail`, a `LogControl`.
    End,
  } kind;
  uint32_t bytes;
  uint32_t chain; ///< Where the chain's first record lies, in multiples of 8 bytes.
  uint32_t detail;
};

/// The `CFI_type_t` of a `Data` record's values, and the bytes of each.
struct LogType {
  uint32_t code : 8, bytes : 24;
};

enum class LogControl : uint32_t { Advance, Decimal, Delim, Round, Sign };

constexpr uint64_t logRecordSize(uint64_t bytes) { return sizeof(LogRecord) + (bytes + 7) / 8 * 8; }

/// One conversion of a C format. The kernel and the host must agree on the arguments that it takes.
struct Conversion {
  const char *begin;    ///< The '%'.
  const char *modifier; ///< Where its length modifier, if any, and then its letter stand.
  int precision;        ///< -1 unless it is given in digits.
  bool starWidth, starPrecision;
  char letter;
};

/// Finds the next whole conversion, and moves `format` past it.
inline bool nextConversion(const char *&format, Conversion &conversion) {
  const char *at = format;
  while (*at && *at != '%')
    ++at;
  if (!*at)
    return false;
  conversion = {at++, nullptr, -1, false, false, 0};
  auto isDigit = [&] { return *at >= '0' && *at <= '9'; };
  auto skip = [&](char wanted) {
    bool found = *at == wanted;
    at += found;
    return found;
  };

  while (isDigit() || *at == '-' || *at == '+' || *at == ' ' || *at == '#' || *at == '\'')
    ++at;
  conversion.starWidth = skip('*');
  bool hasPrecision = skip('.');
  conversion.starPrecision = hasPrecision && skip('*');
  if (hasPrecision && !conversion.starPrecision)
    for (conversion.precision = 0; isDigit(); ++at)
      if (conversion.precision < 1 << 24)
        conversion.precision = 10 * conversion.precision + (*at - '0');
  conversion.modifier = at;
  while (*at == 'h' || *at == 'l' || *at == 'j' || *at == 'z' || *at == 't' || *at == 'L')
    ++at;
  conversion.letter = *at;
  if (!*at)
    return false;
  format = at + 1;
  return true;
}

} // namespace ompjit::abi
