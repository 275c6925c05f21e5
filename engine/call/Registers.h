// Calling a function whose signature is known only at run time, on x86-64.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ompjit::engine {

/// Sorts arguments into the integer registers, the vector registers and the stack.
class ArgumentWords {
public:
  static constexpr size_t integerRegisters = 6, realRegisters = 8;
  static constexpr size_t registers = integerRegisters + realRegisters;

  /// `words` has room for the registers and for every argument.
  explicit ArgumentWords(uint64_t *words) : words(words) {}

  void addInteger(uint64_t bits) {
    words[integers < integerRegisters ? integers++ : registers + stacked++] = bits;
  }
  template <size_t Count>
  void addIntegers(const int64_t (&values)[Count]) {
#pragma unroll
    for (int64_t value : values)
      addInteger(value);
  }
  void addAddress(const void *address) { addInteger(reinterpret_cast<uintptr_t>(address)); }
  void addReal(uint64_t bits) {
    words[reals < realRegisters ? integerRegisters + reals++ : registers + stacked++] = bits;
  }

  uint64_t *words;
  size_t integers = 0, reals = 0, stacked = 0;
};

/// LLVM returns a struct in these if it fits, and else through a hidden first argument.
struct ResultRegisters {
  static constexpr size_t maxIntegers = 3, maxReals = 4, vectorReals = 2;

  uint64_t integers[maxIntegers]; ///< rax, rdx, rcx
  uint64_t reals[vectorReals];    ///< xmm0, xmm1. Later ones wait on the x87 stack.
};

/// Takes a float or a double off the x87 stack.
inline uint64_t popX87(size_t bytes) {
  uint64_t bits = 0;
  if (bytes == sizeof(float)) // NOLINT(bugprone-branch-clone)
    asm volatile("fstps %0" : "+m"(bits));
  else
    asm volatile("fstpl %0" : "+m"(bits));
  return bits;
}

extern "C" void ompjitCallWithWords(void *function, const uint64_t *words, size_t stacked,
                                    ResultRegisters *results);

} // namespace ompjit::engine
