#include "devices/omptarget/Elf.h"

#include "support/Try.h"

#include <span>

namespace ompjit::devices::omptarget {
namespace {

/// The `T`s in `size` bytes at `offset`; none unless they lie in the file.
template <typename T>
std::span<T> view(std::string &file, uint64_t offset, uint64_t size) {
  if (offset > file.size() || size > file.size() - offset || offset % alignof(T))
    return {};
  return {reinterpret_cast<T *>(file.data() + offset), size / sizeof(T)};
}

std::span<Elf64_Shdr> sectionsOf(std::string &file) {
  std::span header = view<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr));
  if (header.empty())
    return {};
  return view<Elf64_Shdr>(file, header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
}

} // namespace

Status forEachSymbol(std::string &file,
                     const std::function<Status(Elf64_Sym &, const char *)> &visit) {
  std::span sections = sectionsOf(file);
  for (const Elf64_Shdr &table : sections) {
    if (table.sh_type != SHT_DYNSYM || table.sh_link >= sections.size())
      continue;
    std::span names =
        view<char>(file, sections[table.sh_link].sh_offset, sections[table.sh_link].sh_size);
    for (Elf64_Sym &symbol : view<Elf64_Sym>(file, table.sh_offset, table.sh_size))
      if (symbol.st_name < names.size())
        OMPJIT_TRY(visit(symbol, &names[symbol.st_name]));
  }
  return {};
}

Status setAmdStackSize(std::string &file, const std::string &kernel, uint32_t bytes) {
  constexpr uint64_t privateSegmentSize = 4; // Its offset in a kernel descriptor.
  std::span sections = sectionsOf(file);
  std::span<uint32_t> field;
  OMPJIT_TRY(forEachSymbol(file, [&](const Elf64_Sym &symbol, const char *name) {
    if (name == kernel + ".kd" && symbol.st_shndx < sections.size()) {
      const Elf64_Shdr &section = sections[symbol.st_shndx];
      uint64_t descriptor = symbol.st_value - section.sh_addr + section.sh_offset;
      field = view<uint32_t>(file, descriptor + privateSegmentSize, sizeof bytes);
    }
    return Status();
  }));
  if (field.empty())
    return makeError(ErrorKind::Device, "the image of ", kernel, " has no kernel descriptor");
  field[0] = bytes;
  return {};
}

} // namespace ompjit::devices::omptarget
