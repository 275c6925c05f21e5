// Output from kernels, as records in the device's log. The host does the formatting.
#include "abi/LogRecord.h"
#include "lowering/devicelib/Bytes.h"
#include "lowering/devicelib/fortran/Descriptor.h"

namespace ompjit::device {
namespace {

using abi::LogRecord;

/// Names a chain of records: the offset of its first one, plus one. It serves as Fortran's cookie.
using Chain = const void *;

/// Room for a record, or null if the log is full. Makes `chain` of it if that is null.
LogRecord *reserve(abi::DeviceState &state, Chain &chain, uint64_t bytes, uint32_t detail) {
  __ompjit_uses_log();
  uint64_t size = abi::logRecordSize(bytes);
  uint64_t offset = __atomic_fetch_add(&state.logUsed, size, __ATOMIC_RELAXED);
  if (!chain)
    chain = reinterpret_cast<Chain>(offset + 1);
  if (offset + sizeof(LogRecord) > state.logSize)
    return nullptr;
  // The first record that does not fit still leaves its header, where the host stops reading.
  auto *record = reinterpret_cast<LogRecord *>(state.log + offset);
  record->kind = LogRecord::Unfinished;
  record->bytes = bytes < state.logSize ? bytes : state.logSize;
  record->chain = uintptr_t(chain) / 8;
  record->detail = detail;
  return offset + size <= state.logSize ? record : nullptr;
}

[[gnu::noinline]] Chain append(abi::DeviceState &state, Chain chain, LogRecord::Kind kind,
                               const void *data = nullptr, uint64_t bytes = 0,
                               uint32_t detail = 0) {
  if (LogRecord *record = reserve(state, chain, bytes, detail)) {
    __builtin_memcpy(record + 1, data, bytes);
    record->kind = kind;
  }
  return chain;
}

/// For a value of up to 16 bytes, which need not have an address.
[[gnu::noinline]] void appendValue(abi::DeviceState &state, Chain chain, LogRecord::Kind kind,
                                   uint32_t detail, uint32_t bytes, uint64_t low,
                                   uint64_t high = 0) {
  if (LogRecord *record = reserve(state, chain, bytes, detail)) {
    auto *words = reinterpret_cast<uint64_t *>(record + 1);
    words[0] = low;
    if (bytes > 8)
      words[1] = high;
    record->kind = kind;
  }
}

uint32_t logType(int code, uint64_t bytes) {
  return __builtin_bit_cast(uint32_t, abi::LogType{uint8_t(code), uint32_t(bytes)});
}

[[gnu::noinline]] void appendArray(abi::DeviceState &state, Chain chain, const Descriptor &array) {
  int64_t count = array.count();
  uint64_t bytes = array.elementBytes;
  if (LogRecord *record = reserve(state, chain, count * bytes, logType(array.type, bytes))) {
    for (int64_t i = 0; i < count; ++i)
      __builtin_memcpy(reinterpret_cast<char *>(record + 1) + i * bytes, array.at(i), bytes);
    record->kind = LogRecord::Data;
  }
}

bool outputScalar(const Context &context, Chain chain, int code, uint32_t bytes, uint64_t low,
                  uint64_t high = 0) {
  appendValue(*context.state, chain, LogRecord::Data, logType(code, bytes), bytes, low, high);
  return true;
}

uint64_t bitsOf(float value) { return __builtin_bit_cast(uint32_t, value); }
uint64_t bitsOf(double value) { return __builtin_bit_cast(uint64_t, value); }

[[gnu::noinline]] int logPrintf(abi::DeviceState &state, const char *format,
                                const uint64_t *arguments) {
  Chain chain = append(state, nullptr, LogRecord::Printf, format, lengthOf(format));
  const uint64_t *next = arguments;
  for (abi::Conversion conversion; abi::nextConversion(format, conversion);) {
    for (int star = 0; star < conversion.starWidth + conversion.starPrecision; ++star)
      appendValue(state, chain, LogRecord::Bits, 0, 8, *next++);
    if (conversion.letter == '%')
      continue;
    if (conversion.letter == 's' && *next) {
      int precision = conversion.starPrecision ? int(next[-1]) : conversion.precision;
      const auto *text = reinterpret_cast<const char *>(*next++);
      append(state, chain, LogRecord::Text, text, lengthOf(text, size_t(int64_t(precision))));
    } else {
      appendValue(state, chain, LogRecord::Bits, 0, 8, *next++);
    }
  }
  append(state, chain, LogRecord::End);
  return int(next - arguments);
}

void printText(const Context &context, const char *text, size_t length, bool newline = false) {
  Chain chain = append(*context.state, nullptr, LogRecord::Plain, text, length);
  if (newline)
    appendValue(*context.state, chain, LogRecord::Text, 0, 1, '\n');
  append(*context.state, chain, LogRecord::End);
}

void printValue(const Context &context, const char *format, uint64_t bits) {
  Chain chain = append(*context.state, nullptr, LogRecord::Printf, format, lengthOf(format));
  appendValue(*context.state, chain, LogRecord::Bits, 0, 8, bits);
  append(*context.state, chain, LogRecord::End);
}

} // namespace

extern "C" {

// C. As in CUDA, `printf` gives the number of its arguments.

int GPU_ROUTINE(printf)(const Context &context, const char *format, const uint64_t *arguments) {
  return logPrintf(*context.state, format, arguments);
}

int GPU_ROUTINE(puts)(const Context &context, const char *text) {
  printText(context, text, lengthOf(text), true);
  return 1;
}

int GPU_ROUTINE(putchar)(const Context &context, int character) {
  printValue(context, "%c", character);
  return uint8_t(character);
}

// MLIR's runner utilities, which `vector.print` calls.

void GPU_ROUTINE(printI64)(const Context &context, int64_t value) {
  printValue(context, "%ld", value);
}
void GPU_ROUTINE(printU64)(const Context &context, uint64_t value) {
  printValue(context, "%lu", value);
}
void GPU_ROUTINE(printF64)(const Context &context, double value) {
  printValue(context, "%g", bitsOf(value));
}
void GPU_ROUTINE(printF32)(const Context &context, float value) {
  printValue(context, "%g", bitsOf(double(value)));
}
void GPU_ROUTINE(printString)(const Context &context, const char *text) {
  printText(context, text, lengthOf(text));
}
void GPU_ROUTINE(printOpen)(const Context &context) { printText(context, "( ", 2); }
void GPU_ROUTINE(printClose)(const Context &context) { printText(context, " )", 2); }
void GPU_ROUTINE(printComma)(const Context &context) { printText(context, ", ", 2); }
void GPU_ROUTINE(printNewline)(const Context &context) { printText(context, "\n", 1); }

// Fortran.

#define IO_ROUTINE(name) GPU_ROUTINE(_FortranAio##name)

Chain IO_ROUTINE(BeginExternalListOutput)(const Context &context, int unit, const char *, int) {
  return append(*context.state, nullptr, LogRecord::List, nullptr, 0, unit);
}

Chain IO_ROUTINE(BeginExternalFormattedOutput)(const Context &context, const char *format,
                                               size_t length, const Descriptor *array, int unit,
                                               const char *, int) {
  if (array) {
    if (!array->isContiguous())
      fault(context, "a format in an array that is not contiguous is not supported in a kernel");
    format = array->base;
    length = array->count() * array->elementBytes;
  }
  return append(*context.state, nullptr, LogRecord::Formatted, format, length, unit);
}

int IO_ROUTINE(CheckUnitNumberInRange64)(const Context &context, int64_t unit, bool, char *, size_t,
                                         const char *, int) {
  if (unit != int32_t(unit))
    fault(context, "the unit number is out of range");
  return 0;
}

Chain IO_ROUTINE(BeginFlush)(const Context &context, int unit, const char *, int) {
  return append(*context.state, nullptr, LogRecord::Flush, nullptr, 0, unit);
}

int IO_ROUTINE(EndIoStatement)(const Context &context, Chain chain) {
  append(*context.state, chain, LogRecord::End);
  return 0;
}

// The statement runs later, so it cannot fail here: IOSTAT= is zero, and IOMSG= keeps its value.
void IO_ROUTINE(EnableHandlers)(const Context &, Chain, bool, bool, bool, bool, bool) {}
void IO_ROUTINE(GetIoMsg)(const Context &, Chain, char *, size_t) {}

#define CONTROL(name)                                                                              \
  bool IO_ROUTINE(Set##name)(const Context &context, Chain chain, const char *text,                \
                             size_t length) {                                                      \
    append(*context.state, chain, LogRecord::Control, text, length,                                \
           uint32_t(abi::LogControl::name));                                                       \
    return true;                                                                                   \
  }
CONTROL(Advance)
CONTROL(Decimal)
CONTROL(Delim)
CONTROL(Round)
CONTROL(Sign)

#define OUTPUT_INTEGER(bits)                                                                       \
  bool IO_ROUTINE(OutputInteger##bits)(const Context &context, Chain chain, int##bits##_t value) { \
    return outputScalar(context, chain, CFI_type_int##bits##_t, sizeof value, value);              \
  }
OUTPUT_INTEGER(8)
OUTPUT_INTEGER(16)
OUTPUT_INTEGER(32)
OUTPUT_INTEGER(64)

bool IO_ROUTINE(OutputInteger128)(const Context &context, Chain chain, __int128 value) {
  return outputScalar(context, chain, CFI_type_int128_t, 16, uint64_t(value), value >> 64);
}
bool IO_ROUTINE(OutputReal32)(const Context &context, Chain chain, float value) {
  return outputScalar(context, chain, CFI_type_float, 4, bitsOf(value));
}
bool IO_ROUTINE(OutputReal64)(const Context &context, Chain chain, double value) {
  return outputScalar(context, chain, CFI_type_double, 8, bitsOf(value));
}
bool IO_ROUTINE(OutputComplex32)(const Context &context, Chain chain, float re, float im) {
  return outputScalar(context, chain, CFI_type_float_Complex, 8, bitsOf(re) | bitsOf(im) << 32);
}
bool IO_ROUTINE(OutputComplex64)(const Context &context, Chain chain, double re, double im) {
  return outputScalar(context, chain, CFI_type_double_Complex, 16, bitsOf(re), bitsOf(im));
}
bool IO_ROUTINE(OutputLogical)(const Context &context, Chain chain, bool value) {
  return outputScalar(context, chain, CFI_type_Bool, 1, value);
}

bool IO_ROUTINE(OutputAscii)(const Context &context, Chain chain, const char *text, size_t length) {
  append(*context.state, chain, LogRecord::Text, text, length);
  return true;
}

bool IO_ROUTINE(OutputDescriptor)(const Context &context, Chain chain, const Descriptor &array) {
  if (array.elementBytes == 0)
    for (int64_t i = array.count(); i > 0; --i)
      append(*context.state, chain, LogRecord::Text);
  else
    appendArray(*context.state, chain, array);
  return true;
}

} // extern "C"
} // namespace ompjit::device
