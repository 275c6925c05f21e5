// Giving gdb, perf and the report of a crash the names and lines of compiled code.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

namespace ompjit::engine {

using SectionAddresses = std::map<std::string, uint64_t, std::less<>>;

/// Announces an ELF object that was linked at `sections`: to gdb for as long as the result lives,
/// and to perf if `OMPJIT_PERF` names a folder for its records.
std::shared_ptr<void> announceToDebuggers(std::string_view object,
                                          const SectionAddresses &sections);

/// The address of the first `jit_code_entry` in gdb's list, or 0. A signal handler may call this.
uint64_t firstAnnouncedObject();

} // namespace ompjit::engine
