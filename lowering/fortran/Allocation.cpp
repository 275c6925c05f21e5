// Flang's parser makes and frees a few small objects for each alternative that it tries, and a
// quarter of the front end's time went into malloc. The program has one thread and a short life, so
// a list of free blocks for each small size is enough.
#include "llvm/Support/MemAlloc.h"

#include <cstddef>
#include <utility>

namespace {

constexpr size_t grain = alignof(std::max_align_t), sizeClasses = 32, chunkBytes = 1 << 20;

struct alignas(grain) Header {
  Header *nextFree;
  size_t grains; ///< Without the header.
};

Header *freeBlocks[sizeClasses];
Header *fresh, *freshEnd;

} // namespace

void *operator new(size_t bytes) {
  size_t grains = bytes / grain + (bytes % grain != 0);
  Header *block = nullptr;
  if (grains >= sizeClasses) {
    block = static_cast<Header *>(llvm::safe_malloc((grains + 1) * grain));
  } else if (freeBlocks[grains]) {
    block = freeBlocks[grains];
    freeBlocks[grains] = block->nextFree;
  } else {
    if (size_t(freshEnd - fresh) <= grains) {
      fresh = static_cast<Header *>(llvm::safe_malloc(chunkBytes));
      freshEnd = fresh + chunkBytes / grain;
    }
    block = fresh;
    fresh += grains + 1;
  }
  block->grains = grains;
  return block + 1;
}

void operator delete(void *memory) noexcept {
  if (!memory)
    return;
  Header *block = static_cast<Header *>(memory) - 1;
  if (block->grains >= sizeClasses)
    return std::free(block);
  block->nextFree = std::exchange(freeBlocks[block->grains], block);
}

void operator delete(void *memory, size_t) noexcept { operator delete(memory); }
