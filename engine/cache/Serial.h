// Plain data to bytes and back.
//
// A struct is its members in order, found by a structured binding, so a new member can never be
// left out. The format belongs to one build, whose id is part of every key.
#pragma once

#include <cstring>
#include <filesystem>
#include <optional>
#include <ranges>
#include <string>

namespace ompjit::engine {

template <typename T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <typename T>
concept Optional = requires(T value) { value.has_value(); };

template <typename T, typename Visitor>
void forEachMember(T &value, Visitor &&visit) {
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++26-extensions"
  auto &[... members] = value;
#pragma clang diagnostic pop
  (visit(members), ...);
}

template <typename T>
void encode(std::string &out, const T &value) {
  if constexpr (Number<T>) {
    out.append(reinterpret_cast<const char *>(&value), sizeof value);
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    encode(out, value.native());
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    encode(out, std::string_view(value).size());
    out += value;
  } else if constexpr (Optional<T>) {
    encode(out, value.has_value());
    if (value)
      encode(out, *value);
  } else if constexpr (std::ranges::sized_range<T>) {
    encode(out, value.size());
    for (const auto &element : value)
      encode(out, element);
  } else {
    forEachMember(value, [&](const auto &member) { encode(out, member); });
  }
}

template <typename... T>
std::string encodeAll(const T &...values) {
  std::string out;
  (encode(out, values), ...);
  return out;
}

/// Safe on any bytes: it reads nothing past their end, and builds nothing far larger than they are.
class Decoder {
public:
  template <typename T>
  static std::optional<T> decode(std::string_view bytes) {
    Decoder decoder(bytes);
    T value{};
    decoder.read(value);
    return decoder.good && decoder.rest.empty() ? std::optional(std::move(value)) : std::nullopt;
  }

private:
  explicit Decoder(std::string_view bytes) : rest(bytes) {}

  std::string_view take(size_t count) {
    good &= count <= rest.size();
    std::string_view taken = rest.substr(0, good ? count : 0);
    rest.remove_prefix(taken.size());
    return taken;
  }

  template <typename T>
  T next() {
    T value{};
    read(value);
    return value;
  }

  template <typename T>
  void read(T &value) {
    if constexpr (std::is_same_v<T, bool>) {
      value = next<uint8_t>() != 0;
    } else if constexpr (Number<T>) {
      if (std::string_view bytes = take(sizeof value); good)
        std::memcpy(&value, bytes.data(), bytes.size());
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = take(next<size_t>());
    } else if constexpr (Optional<T>) {
      value = next<bool>() ? T(next<typename T::value_type>()) : T();
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (auto count = next<size_t>(); good && count > 0; --count)
        value.insert(next<std::pair<typename T::key_type, typename T::mapped_type>>());
    } else if constexpr (std::ranges::sized_range<T>) {
      value.clear();
      for (auto count = next<size_t>(); good && count > 0; --count)
        value.push_back(next<typename T::value_type>());
    } else {
      forEachMember(value, [&](auto &member) { read(member); });
    }
  }

  std::string_view rest;
  bool good = true;
};

} // namespace ompjit::engine
