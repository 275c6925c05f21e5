// How host code asks whether a `do concurrent` on the host would miss data that is on a device.
#pragma once

namespace ompjit::abi {

/// A word that holds the program's address, or 0 if no device has memory of its own.
constexpr const char *checkedProgramSymbol = "__ompjit_program_to_check";
/// `void (program, descriptor, i64 offloads, i64 line, i64 column, name, file, i64, i64)`: fails
/// if the variable is present on such a device. The last two are the lengths of the strings.
constexpr const char *checkLoopSymbol = "__ompjit_check_loop";

} // namespace ompjit::abi
