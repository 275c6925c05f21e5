#include "tests/mock/amdgpu/CodeObject.h"

#include "tests/mock/amdgpu/Dispatch.h"
#include "tests/mock/amdgpu/Statement.h"

#include "llvm/BinaryFormat/ELF.h"

#include <algorithm>
#include <cstring>

using namespace llvm::ELF;

namespace ompjit::mock::amdgpu {
namespace {

/// The file, whose size HIP is not told: the section headers come last.
class Elf {
public:
  explicit Elf(const void *image) : header(*static_cast<const Elf64_Ehdr *>(image)) {
    if (!header.checkMagic() || header.getFileClass() != ELFCLASS64 ||
        header.e_machine != EM_AMDGPU || header.e_ident[EI_OSABI] != ELFOSABI_AMDGPU_HSA ||
        header.e_type != ET_DYN)
      refuse("the image is not a linked HSA code object");
    if (header.e_ident[EI_ABIVERSION] < ELFABIVERSION_AMDGPU_HSA_V4)
      refuse("the code object's version is below 4");
    file = {static_cast<const char *>(image), header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr)};
    segments = table<Elf64_Phdr>(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    sections = table<Elf64_Shdr>(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  }

  std::string_view bytes(uint64_t offset, uint64_t size) const {
    if (offset > file.size() || size > file.size() - offset)
      refuse("a part of the code object lies outside it");
    return file.substr(offset, size);
  }

  template <typename Entry>
  std::vector<Entry> table(uint64_t offset, uint64_t size) const {
    std::string_view part = bytes(offset, size);
    std::vector<Entry> entries(size / sizeof(Entry));
    part.copy(reinterpret_cast<char *>(entries.data()), entries.size() * sizeof(Entry));
    return entries;
  }

  const Elf64_Shdr &linkOf(const Elf64_Shdr &section) const {
    if (section.sh_link >= sections.size())
      refuse("a section of the code object refers to one that is missing");
    return sections[section.sh_link];
  }

  std::string nameOf(const Elf64_Sym &symbol, const Elf64_Shdr &symbols) const {
    const Elf64_Shdr &names = linkOf(symbols);
    std::string_view rest = bytes(names.sh_offset + symbol.st_name, names.sh_size - symbol.st_name);
    return std::string(rest.substr(0, rest.find('\0')));
  }

  uint64_t loadedBytes() const {
    uint64_t end = 1;
    for (const Elf64_Phdr &segment : segments)
      if (segment.p_type == PT_LOAD)
        end = std::max(end, segment.p_vaddr + segment.p_memsz);
    return end;
  }

  std::string_view metadata() const {
    for (const Elf64_Phdr &segment : segments)
      for (uint64_t at = 0; segment.p_type == PT_NOTE && at < segment.p_filesz;) {
        Elf64_Nhdr note = table<Elf64_Nhdr>(segment.p_offset + at, sizeof(Elf64_Nhdr))[0];
        at += sizeof note + alignUp(note.n_namesz, 4);
        if (note.n_type == NT_AMDGPU_METADATA)
          return bytes(segment.p_offset + at, note.n_descsz);
        at += alignUp(note.n_descsz, 4);
      }
    refuse("the code object has no metadata");
  }

  const Elf64_Ehdr header;
  std::string_view file;
  std::vector<Elf64_Phdr> segments;
  std::vector<Elf64_Shdr> sections;
};

Processor matchTarget(uint32_t flags, std::string_view target) {
  std::string_view name = target.substr(0, target.find(':'));
  if (name != "gfx90a" && name != "gfx942")
    fail(notSupported, "only code for gfx90a and gfx942 is interpreted, not for ", name);
  Processor processor = name == "gfx90a" ? Processor::Gfx90a : Processor::Gfx942;
  // A mode that the object names must be the GPU's. Those that `target` leaves out are as usual.
  bool hasXnack = target.find("xnack+") != target.npos;
  bool hasEcc = target.find("sramecc-") == target.npos;
  if ((flags & EF_AMDGPU_MACH) != (processor == Processor::Gfx90a ? EF_AMDGPU_MACH_AMDGCN_GFX90A
                                                                  : EF_AMDGPU_MACH_AMDGCN_GFX942) ||
      (flags & EF_AMDGPU_FEATURE_XNACK_V4) ==
          (hasXnack ? EF_AMDGPU_FEATURE_XNACK_OFF_V4 : EF_AMDGPU_FEATURE_XNACK_ON_V4) ||
      (flags & EF_AMDGPU_FEATURE_SRAMECC_V4) ==
          (hasEcc ? EF_AMDGPU_FEATURE_SRAMECC_OFF_V4 : EF_AMDGPU_FEATURE_SRAMECC_ON_V4))
    fail(noBinaryForGpu, "the code object is not for ", target);
  if (!hasEcc)
    fail(notSupported, "only GPUs with ECC are modelled, not ", target);
  return processor;
}

class CodeObject final : public Module {
public:
  CodeObject(const Elf &elf, Processor processor) : image(elf.loadedBytes()) {
    std::ranges::fill(image.bytes, 0);
    for (const Elf64_Phdr &segment : elf.segments)
      if (segment.p_type == PT_LOAD)
        std::ranges::copy(elf.bytes(segment.p_offset, segment.p_filesz),
                          loaded(segment.p_vaddr, segment.p_filesz).begin());
    for (const Elf64_Shdr &section : elf.sections)
      if (section.sh_type == SHT_RELA && (section.sh_flags & SHF_ALLOC))
        relocate(elf, section);

    auto code = std::ranges::find_if(elf.segments, [](const Elf64_Phdr &segment) {
      return segment.p_type == PT_LOAD && (segment.p_flags & PF_X);
    });
    uint64_t start = code == elf.segments.end() ? 0 : code->p_vaddr;
    uint64_t size = code == elf.segments.end() ? 0 : code->p_filesz;
    program.emplace(processor, loaded(start, size), image.address + start, readSymbols(elf, start));

    for (KernelMetadata &metadata : readMetadata(elf.metadata())) {
      std::optional<Variable> descriptor = findVariable(metadata.descriptorSymbol);
      if (!descriptor)
        refuse("the code object has no symbol '", metadata.descriptorSymbol, "'");
      kernels.push_back(createKernel(*program, std::move(metadata), descriptor->address));
    }
  }

  Kernel *findKernel(std::string_view name) override {
    auto found = std::ranges::find(kernels, name, [](auto &kernel) { return kernel->name; });
    return found == kernels.end() ? nullptr : found->get();
  }

  std::optional<Variable> findVariable(std::string_view name) override {
    auto found = variables.find(name);
    return found == variables.end() ? std::nullopt : std::optional(found->second);
  }

private:
  std::span<uint8_t> loaded(uint64_t offset, uint64_t size) const {
    if (offset > image.bytes.size() || size > image.bytes.size() - offset)
      refuse("an address of the code object lies outside its segments");
    return image.bytes.subspan(offset, size);
  }

  void relocate(const Elf &elf, const Elf64_Shdr &section) {
    const Elf64_Shdr &table = elf.linkOf(section);
    auto symbols = elf.table<Elf64_Sym>(table.sh_offset, table.sh_size);
    for (const Elf64_Rela &entry : elf.table<Elf64_Rela>(section.sh_offset, section.sh_size)) {
      uint64_t value = image.address + entry.r_addend;
      if (entry.getType() == R_AMDGPU_ABS64 && entry.getSymbol() < symbols.size())
        value += symbols[entry.getSymbol()].st_value;
      else if (entry.getType() != R_AMDGPU_RELATIVE64)
        refuse("unknown relocation ", entry.getType());
      std::memcpy(loaded(entry.r_offset, sizeof value).data(), &value, sizeof value);
    }
  }

  /// Notes the exported variables, and returns the functions by their offset in the code.
  std::map<uint32_t, std::string> readSymbols(const Elf &elf, uint64_t codeStart) {
    std::map<uint32_t, std::string> functions;
    for (const Elf64_Shdr &section : elf.sections) {
      bool isExported = section.sh_type == SHT_DYNSYM;
      if (!isExported && section.sh_type != SHT_SYMTAB)
        continue;
      for (const Elf64_Sym &symbol : elf.table<Elf64_Sym>(section.sh_offset, section.sh_size)) {
        std::string name = elf.nameOf(symbol, section);
        if (symbol.st_shndx == SHN_UNDEF && isExported && !name.empty())
          refuse("the code object needs '", name, "', which it does not define");
        if (symbol.getType() == STT_FUNC)
          functions[symbol.st_value - codeStart] = name;
        else if (symbol.getType() == STT_OBJECT && isExported)
          variables[name] = {image.address + symbol.st_value, symbol.st_size};
      }
    }
    return functions;
  }

  Allocation image;
  std::map<std::string, Variable, std::less<>> variables;
  std::optional<Program> program;
  std::vector<std::unique_ptr<Kernel>> kernels;
};

} // namespace

std::unique_ptr<Module> loadCodeObject(const void *image, std::string_view target) {
  Elf elf(image);
  keepImage(elf.file, ".hsaco");
  return std::make_unique<CodeObject>(elf, matchTarget(elf.header.e_flags, target));
}

} // namespace ompjit::mock::amdgpu
