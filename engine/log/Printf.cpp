#include "engine/log/Chain.h"
#include "support/Try.h"

#include <bit>
#include <cstdio>
#include <cstring>

namespace ompjit::engine {
namespace {

using abi::LogRecord;

template <typename Value>
void appendFormatted(std::string &text, const std::string &format, Value value) {
  int length = std::snprintf(nullptr, 0, format.c_str(), value);
  if (length <= 0)
    return;
  size_t start = text.size();
  text.resize(start + length);
  std::snprintf(text.data() + start, length + 1, format.c_str(), value);
}

uint64_t bitsOf(const LoggedItem &item) {
  uint64_t bits = 0;
  std::memcpy(&bits, item.bytes.data(), std::min(item.bytes.size(), sizeof bits));
  return bits;
}

/// A conversion up to its length modifier, with digits in place of its stars.
std::string replaceStars(const abi::Conversion &conversion, LoggedChain stars) {
  std::string prefix;
  for (const char *at = conversion.begin; at != conversion.modifier; ++at) {
    if (*at != '*') {
      prefix += *at;
      continue;
    }
    auto value = int(bitsOf(stars.front()));
    stars = stars.subspan(1);
    if (value < 0 && prefix.back() == '.')
      prefix.pop_back();
    else if (value != 0)
      prefix += std::to_string(value);
  }
  return prefix;
}

} // namespace

Result<std::string> formatPrintf(LoggedChain chain) {
  std::string text;
  if (chain.front().kind == LogRecord::Plain) {
    for (const LoggedItem &item : chain)
      text += item.bytes;
    return text;
  }

  std::string format(chain.front().bytes);
  LoggedChain arguments = chain.subspan(1);
  const char *done = format.c_str(), *rest = done;
  for (abi::Conversion conversion; abi::nextConversion(rest, conversion); done = rest) {
    text.append(done, conversion.begin);
    char letter = conversion.letter;
    size_t stars = conversion.starWidth + conversion.starPrecision;
    size_t taken = stars + (letter != '%');
    if (arguments.size() < taken)
      return makeError(ErrorKind::Fault, "a kernel overwrote the device's log");
    LoggedChain own = arguments.first(taken);
    arguments = arguments.subspan(taken);
    if (letter == '%') {
      text += '%';
      continue;
    }

    // The host's printf sees only conversions that are rebuilt here, each for the type it is given.
    std::string prefix = replaceStars(conversion, own);
    std::string_view modifier(conversion.modifier, rest - 1);
    uint64_t bits = bitsOf(own.back());
    bool isInteger = std::strchr("diouxX", letter);
    if (isInteger && (modifier.empty() || modifier == "h" || modifier == "hh"))
      appendFormatted(text, concat(prefix, modifier, letter), int(bits));
    else if (isInteger)
      appendFormatted(text, concat(prefix, "ll", letter), static_cast<long long>(bits));
    else if (std::strchr("aAeEfFgG", letter) && modifier != "L")
      appendFormatted(text, prefix + letter, std::bit_cast<double>(bits));
    else if (letter == 'c' && modifier.empty())
      appendFormatted(text, prefix + letter, int(bits));
    else if (letter == 'p')
      appendFormatted(text, prefix + letter, reinterpret_cast<void *>(bits));
    else if (letter == 's' && modifier.empty())
      appendFormatted(
          text, prefix + letter,
          std::string(own.back().kind == LogRecord::Text ? own.back().bytes : "(null)").c_str());
    else
      return makeError(ErrorKind::Unsupported, "'", std::string_view(conversion.begin, rest),
                       "' is not supported in a kernel's printf");
  }
  return text + done;
}

} // namespace ompjit::engine
