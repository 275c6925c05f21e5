#include "engine/link/Debuggers.h"

#include "engine/support/Files.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderGDB.h"
#include "llvm/Object/ELFObjectFile.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

// gdb's JIT interface: it finds these two by name, and stops in the function to read the list.
extern "C" {
[[gnu::used]] jit_descriptor __jit_debug_descriptor = {1, JIT_NOACTION, nullptr, nullptr};
[[gnu::used, gnu::noinline]] void __jit_debug_register_code() { asm volatile("" ::: "memory"); }
}

namespace ompjit::engine {
namespace {

/// Guards gdb's list and perf's file.
std::mutex mutex;

/// Makes the object's section headers say where it was linked.
void setAddresses(std::span<char> copy, const SectionAddresses &addresses) {
  const auto *header = reinterpret_cast<const Elf64_Ehdr *>(copy.data());
  std::span sections(reinterpret_cast<Elf64_Shdr *>(copy.data() + header->e_shoff),
                     header->e_shnum);
  if (sections.empty())
    return;
  const char *names = copy.data() + sections[header->e_shstrndx].sh_offset;
  for (Elf64_Shdr &section : sections)
    if (auto found = addresses.find(names + section.sh_name); found != addresses.end())
      section.sh_addr = found->second;
}

/// It has pages of its own, where a loop that runs off an array is unlikely to overwrite it: first
/// a copy of the object, which is read-only, and then its links.
class GdbEntry {
public:
  GdbEntry(std::span<char> pages, std::string_view bytes, const SectionAddresses &sections)
      : object(pages.data(), bytes.size()), pages(pages),
        entry(*new (pages.last(getpagesize()).data()) jit_code_entry()) {
    bytes.copy(pages.data(), bytes.size());
    setAddresses(pages, sections);
    mprotect(pages.data(), bytes.size(), PROT_READ);
    std::lock_guard lock(mutex);
    entry = {__jit_debug_descriptor.first_entry, nullptr, object.data(), object.size()};
    if (entry.next_entry)
      entry.next_entry->prev_entry = &entry;
    __jit_debug_descriptor.first_entry = &entry;
    notify(JIT_REGISTER_FN);
  }

  ~GdbEntry() {
    std::lock_guard lock(mutex);
    (entry.prev_entry ? entry.prev_entry->next_entry : __jit_debug_descriptor.first_entry) =
        entry.next_entry;
    if (entry.next_entry)
      entry.next_entry->prev_entry = entry.prev_entry;
    notify(JIT_UNREGISTER_FN);
    munmap(pages.data(), pages.size());
  }

  const std::string_view object;

private:
  void notify(jit_actions_t action) {
    __jit_debug_descriptor.action_flag = action;
    __jit_debug_descriptor.relevant_entry = &entry;
    __jit_debug_register_code();
  }

  std::span<char> pages;
  jit_code_entry &entry;
};

/// This process's file in the "jitdump" format, which `perf inject --jit` merges into a profile.
class PerfDump {
public:
  explicit PerfDump(const std::string &folder) {
    std::string path = folder + "/jit-" + std::to_string(getpid()) + ".dump";
    file = open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
    // perf learns of the file from this mapping.
    if (file < 0 || mmap(nullptr, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0) == MAP_FAILED)
      std::perror(("ompjit: warning: cannot record for perf in " + path).c_str());
    constexpr uint32_t magic = 0x4A695444, version = 1, headerBytes = 40;
    append(pack(magic, version, headerBytes, uint32_t{EM_X86_64}, uint32_t{0}, getpid(), now(),
                uint64_t{0}));
  }

  void add(std::string_view bytes) {
    auto object = llvm::cantFail(llvm::object::ObjectFile::createELFObjectFile({bytes, "object"}));
    auto dwarf = llvm::DWARFContext::create(*object);
    for (llvm::object::ELFSymbolRef symbol : object->symbols()) {
      if (symbol.getELFType() != STT_FUNC || symbol.getSize() == 0)
        continue;
      uint64_t address = llvm::cantFail(symbol.getAddress()), size = symbol.getSize();
      llvm::DILineInfoTable lines = dwarf->getLineInfoForAddressRange(
          {address, llvm::cantFail(symbol.getSection())->getIndex()}, size,
          {llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath});
      std::string table = pack(address, uint64_t{lines.size()});
      for (const auto &[start, line] : lines)
        table += pack(start, line.Line, line.Discriminator) + line.FileName + '\0';
      if (!lines.empty())
        record(DebugInfo, table);
      record(CodeLoad, pack(getpid(), gettid(), address, address, size, functions++) +
                           llvm::cantFail(symbol.getName()).str() + '\0' +
                           std::string(reinterpret_cast<const char *>(address), size));
    }
  }

private:
  enum RecordKind : uint32_t { CodeLoad = 0, DebugInfo = 2 };

  template <typename... Field>
  static std::string pack(Field... fields) {
    std::string bytes;
    (bytes.append(reinterpret_cast<const char *>(&fields), sizeof fields), ...);
    return bytes;
  }

  static uint64_t now() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

  void record(RecordKind kind, const std::string &body) {
    constexpr uint32_t prefixBytes = 16;
    append(pack(kind, static_cast<uint32_t>(prefixBytes + body.size()), now()) + body);
  }

  void append(const std::string &bytes) const { (void)writeAll(file, bytes, "perf's records"); }

  int file;
  uint64_t functions = 0;
};

} // namespace

std::shared_ptr<void> announceToDebuggers(std::string_view object,
                                          const SectionAddresses &sections) {
  size_t size = llvm::alignTo(object.size(), getpagesize()) + getpagesize();
  void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (pages == MAP_FAILED)
    return nullptr;
  auto entry =
      std::make_shared<GdbEntry>(std::span(static_cast<char *>(pages), size), object, sections);
  if (std::string folder = environment("OMPJIT_PERF"); !folder.empty()) {
    std::lock_guard lock(mutex);
    static PerfDump dump(folder);
    dump.add(entry->object);
  }
  return entry;
}

uint64_t firstAnnouncedObject() {
  return reinterpret_cast<uintptr_t>(__jit_debug_descriptor.first_entry);
}

} // namespace ompjit::engine
