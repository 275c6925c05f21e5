// What the Fortran front end tells the engine of a file, beside its code.
#pragma once

namespace ompjit::abi {

/// A record is one of these letters, a number, a blank, a text and a null character.
enum class Fact : char {
  Defines = 'd', ///< The file of one of its modules or submodules.
  Uses = 'u',    ///< The same for one that it needs.
  /// The name in an include line. The number is 0, or says beside which file that was sought first:
  /// 1 for the source, and n + 1 for what the n-th of these records found.
  SeeksInclude = 'i',
  SeeksModule = 'm', ///< A file that was sought outside the folder of the intrinsic modules.
  Reads = 'r',       ///< One of the user's files, with the XXH3 hash of the bytes that were read.
  NamesFile = 'f',   ///< `__FILE__` was expanded.
  TellsTime = 't',   ///< `__DATE__`, `__TIME__` or `__TIMESTAMP__` was.
  Part = 'p',        ///< The next so many bytes of its bytecode are a module of their own.
  /// It may need the table of a type that no other file is sure to hold.
  LacksTypeTable = 'l',
};

} // namespace ompjit::abi
