// The memory and the code of the process that has crashed.
#pragma once

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ObjectFile.h"

#include <deque>

namespace ompjit::backtrace {

/// An object that ompjit has compiled, or a library or program.
struct Binary {
  llvm::object::OwningBinary<llvm::object::ObjectFile> object;
  std::unique_ptr<llvm::DWARFContext> dwarf;
  std::string library; ///< The name of its file. Empty for compiled code.
  uint64_t bias = 0;   ///< From an address in the object to one in the process.
};

/// A place in a binary, with the binary's own address.
struct Place {
  const Binary *binary = nullptr;
  llvm::object::SectionedAddress address;
};

class Process {
public:
  explicit Process(int memory) : memory(memory) {}

  /// Gives zeros if nothing is there.
  template <typename T>
  T read(uint64_t address) const {
    T value{};
    readInto(&value, sizeof value, address);
    return value;
  }

  void readInto(void *buffer, size_t bytes, uint64_t address) const;

  void addCompiledObjects(uint64_t firstEntry);
  /// It has no binary if there is no code at `address`.
  Place find(uint64_t address);

private:
  void add(std::unique_ptr<llvm::MemoryBuffer> bytes, llvm::StringRef library, uint64_t start);
  void addLibraryAt(uint64_t address);
  Place findAmongKnown(uint64_t address) const;

  int memory;
  std::deque<Binary> binaries;
};

} // namespace ompjit::backtrace
