// Whether two declarations of a C function are called in the same way on x86-64.
#pragma once

#include <string_view>
#include <type_traits>

/// Pointers and integers travel alike. What a pointer to a scalar leads to must match too.
template <typename Ours, typename Theirs>
constexpr bool passedAlike() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using OurTarget = std::remove_pointer_t<Ours>;
    using TheirTarget = std::remove_pointer_t<Theirs>;
    if constexpr (std::is_scalar_v<OurTarget> && std::is_scalar_v<TheirTarget>)
      return passedAlike<OurTarget, TheirTarget>();
    else
      return std::is_scalar_v<OurTarget> == std::is_scalar_v<TheirTarget>;
  } else {
    return std::is_scalar_v<Theirs> && sizeof(Ours) == sizeof(Theirs) &&
           std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
  }
}

template <typename Ours, typename Theirs>
constexpr bool sameAbi = false;

template <typename OurResult, typename... Ours, typename TheirResult, typename... Theirs>
  requires(sizeof...(Ours) == sizeof...(Theirs))
constexpr bool sameAbi<OurResult(Ours...), TheirResult(Theirs...)> =
    passedAlike<OurResult, TheirResult>() && (passedAlike<Ours, Theirs>() && ...);

static_assert(!sameAbi<int(int), int(long)> && !sameAbi<int(int *), int(long *)> &&
              !sameAbi<int(int), int(int, int)> && sameAbi<int(void *), int(unsigned long)>);

#define SAME(ours, theirs) static_assert(long(ours) == long(theirs))
