// How host code asks whether a `do concurrent` on the host would miss data that is on a device.
#pragma once

namespace ompjit::abi {

/// A word that holds the program's address, or 0 if no device has memory of its own.
constexpr const char *checkedProgramSymbol = "__ompjit_program_to_check";
/// `void (program, i64 offloads, address, i64 bytes, name, i64, file, i64, i64 line, i64 column)`:
/// fails if a part of the variable is present on such a device. With 0 bytes, the address is a
/// descriptor's. Each string is followed by its length.
constexpr const char *checkLoopSymbol = "__ompjit_check_loop";

} // namespace ompjit::abi
