// The lists in which FORALL and WHERE save values and targets before they assign any.
#include "lowering/devicelib/fortran/Derived.h"

namespace ompjit::device {
namespace {

struct SavedList {
  Descriptor *items;
  uint64_t count, capacity;
};

SavedList *create(const Context &context) {
  auto *list = static_cast<SavedList *>(allocate(context, sizeof(SavedList)));
  *list = {};
  return list;
}

Descriptor &push(const Context &context, SavedList &list, const Descriptor &item) {
  if (list.count == list.capacity) {
    list.capacity = 2 * list.capacity + 1;
    auto *larger = static_cast<Descriptor *>(allocate(context, list.capacity * sizeof(Descriptor)));
    for (uint64_t i = 0; i < list.count; ++i)
      larger[i].setFrom(list.items[i]);
    release(context, list.items);
    list.items = larger;
  }
  list.items[list.count].setFrom(item);
  return list.items[list.count++];
}

void dispose(const Context &context, SavedList *list) {
  release(context, list->items);
  release(context, list);
}

} // namespace

extern "C" {

void *FORTRAN_ROUTINE(CreateDescriptorStack)(const Context &context, const char *, int) {
  return create(context);
}

void FORTRAN_ROUTINE(PushDescriptor)(const Context &context, SavedList &list,
                                     const Descriptor &item) {
  push(context, list, item);
}

void FORTRAN_ROUTINE(DescriptorAt)(const Context &, const SavedList &list, uint64_t index,
                                   Descriptor &item) {
  item.setFrom(list.items[index]);
}

void FORTRAN_ROUTINE(DestroyDescriptorStack)(const Context &context, SavedList *list) {
  dispose(context, list);
}

void *FORTRAN_ROUTINE(CreateValueStack)(const Context &context, const char *, int) {
  return create(context);
}

void FORTRAN_ROUTINE(PushValue)(const Context &context, SavedList &list, const Descriptor &value) {
  Descriptor &copy = push(context, list, value);
  copy.allocate(context);
  copyShallow(copy, value);
  unshare(context, copy);
}

void FORTRAN_ROUTINE(ValueAt)(const Context &, const SavedList &list, uint64_t index,
                              Descriptor &value) {
  value.setFrom(list.items[index]);
}

void FORTRAN_ROUTINE(DestroyValueStack)(const Context &context, SavedList *list) {
  for (uint64_t i = 0; i < list->count; ++i) {
    destroy(context, list->items[i]);
    release(context, list->items[i].base);
  }
  dispose(context, list);
}

} // extern "C"
} // namespace ompjit::device
