// Numbers that the user gives as text.
#pragma once

#include "support/Try.h"

#include <charconv>
#include <cstdint>
#include <cstdlib>

namespace ompjit::devices {

/// The value of `text`, if all of it is decimal digits.
inline std::optional<uint64_t> parseNumber(std::string_view text) {
  uint64_t value = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size())
    return std::nullopt;
  return value;
}

/// The environment variable `name`, or `fallback` if it is unset or empty.
inline Result<uint64_t> readSetting(const char *name, uint64_t fallback, uint64_t least,
                                    uint64_t most) {
  const char *text = std::getenv(name);
  if (!text || !*text)
    return fallback;
  std::optional<uint64_t> value = parseNumber(text);
  if (!value || *value < least || *value > most)
    return makeError(ErrorKind::Input, name, " is '", text, "', but must be a whole number from ",
                     least, " to ", most);
  return *value;
}

} // namespace ompjit::devices
