// Intrinsic assignment, and the copies that Flang makes for temporaries and arguments.
#include "lowering/devicelib/fortran/Derived.h"

namespace ompjit::device {
namespace {

/// Makes an element of `target` of the `bytes` at `from`, cut or padded if they are characters.
void copyPadded(char *to, const Descriptor &target, const char *from, uint64_t bytes) {
  if (bytes >= target.elementBytes)
    return copyElement(to, from, target);
  __builtin_memcpy(to, from, bytes);
  if (int kind = target.characterKind())
    fillBlanks(to + bytes, target.elementBytes - bytes, kind);
}

struct Span {
  uintptr_t begin, end;
};

Span spanOf(const Descriptor &array) {
  Span span{uintptr_t(array.base), uintptr_t(array.base) + array.elementBytes};
  for (int d = 0; d < array.rank; ++d) {
    int64_t reach = (array.dim[d].extent - 1) * array.dim[d].stride;
    span.begin += reach < 0 ? reach : 0;
    span.end += reach > 0 ? reach : 0;
  }
  return span;
}

bool mayOverlap(const Descriptor &a, const Descriptor &b) {
  Span first = spanOf(a), second = spanOf(b);
  return first.begin < second.end && second.begin < first.end;
}

/// What an allocatable on the left takes from the right, beside its shape.
enum class Adopt { Nothing, Length, Type };

bool needsNewMemory(const Descriptor &to, const Descriptor &from, Adopt adopt) {
  if (!to.base)
    return true;
  if (to.attribute != CFI_attribute_allocatable)
    return false;
  bool differs = adopt != Adopt::Nothing && to.elementBytes != from.elementBytes;
  if (adopt == Adopt::Type)
    differs |= to.type != from.type || to.derivedType() != from.derivedType();
  for (int d = 0; d < from.rank; ++d)
    differs |= to.dim[d].extent != from.dim[d].extent;
  return differs;
}

/// The elements of `from`, side by side on the heap.
char *gather(const Context &context, const Descriptor &from) {
  int64_t count = from.count();
  auto *copy = static_cast<char *>(allocate(context, count * from.elementBytes));
  for (int64_t i = 0; i < count; ++i)
    copyElement(copy + i * from.elementBytes, from.at(i), from);
  return copy;
}

void renewMemory(const Context &context, Descriptor &to, const Descriptor &from, Adopt adopt) {
  if (to.attribute != CFI_attribute_allocatable)
    fault(context, "the left side of an assignment has no memory");
  if (from.rank != to.rank && !to.base)
    fault(context, "a scalar is assigned to an array that is not allocated");
  for (int d = 0; d < from.rank; ++d)
    to.setBounds(d, from.dim[d].lower, from.dim[d].lower + from.dim[d].extent - 1);
  if (adopt == Adopt::Type)
    to.setTypeFrom(from);
  else if (adopt == Adopt::Length)
    to.elementBytes = from.elementBytes;
  to.allocate(context);
}

/// For elements that own memory. The right side may be a part of what the left side owns, so the
/// old value is destroyed last.
void assignDeep(const Context &context, Descriptor &to, const Descriptor &from, bool renew,
                Adopt adopt) {
  Descriptor old, value;
  old.setFrom(to);
  value.setFrom(from);
  value.base = gather(context, from);
  value.pack();
  if (renew) {
    renewMemory(context, to, value, adopt);
  } else {
    old.base = gather(context, to);
    old.pack();
  }
  copyShallow(to, value);
  unshare(context, to);
  release(context, value.base);
  if (old.base) {
    destroy(context, old);
    release(context, old.base);
  }
}

/// Assigns to `to`, whose old value is well defined.
void assign(const Context &context, Descriptor &to, const Descriptor &from, Adopt adopt) {
  if (adopt == Adopt::Length && !to.characterKind())
    adopt = Adopt::Nothing;
  bool renew = needsNewMemory(to, from, adopt);
  if (!renew && from.rank && to.count() != from.count())
    fault(context, "the two sides of an assignment have different numbers of elements");
  if (ownsMemory(to) || (adopt == Adopt::Type && ownsMemory(from)))
    return assignDeep(context, to, from, renew, adopt);

  if (!renew && !mayOverlap(to, from))
    return copyShallow(to, from);
  char *old = to.base, *value = gather(context, from);
  uint64_t bytes = from.elementBytes, step = from.rank ? bytes : 0;
  if (renew) {
    renewMemory(context, to, from, adopt);
    release(context, old);
  }
  for (int64_t i = 0, count = to.count(); i < count; ++i)
    copyPadded(to.at(i), to, value + i * step, bytes);
  release(context, value);
}

/// Assignment as a program writes it, which may involve its own procedures.
void assignStatement(const Context &context, Descriptor &to, const Descriptor &from, Adopt adopt) {
  if (const DerivedType *type = to.derivedType(); type && !type->noDefinedAssignment)
    fault(context, "defined assignment of a component is not supported in a kernel");
  if (to.base)
    refuseFinalization(context, to);
  assign(context, to, from, adopt);
}

} // namespace

void copyShallow(const Descriptor &to, const Descriptor &from) {
  int64_t count = to.count();
  bool flat = to.isContiguous() && from.isContiguous();
  uint64_t step = from.rank ? from.elementBytes : 0;
  for (int64_t i = 0; i < count; ++i)
    copyPadded(flat ? to.base + i * to.elementBytes : to.at(i), to,
               flat ? from.base + i * step : from.at(i), from.elementBytes);
}

extern "C" {

void FORTRAN_ROUTINE(Assign)(const Context &context, Descriptor &to, const Descriptor &from,
                             const char *, int) {
  assignStatement(context, to, from, Adopt::Length);
}

void FORTRAN_ROUTINE(AssignExplicitLengthCharacter)(const Context &context, Descriptor &to,
                                                    const Descriptor &from, const char *, int) {
  assign(context, to, from, Adopt::Nothing);
}

void FORTRAN_ROUTINE(AssignPolymorphic)(const Context &context, Descriptor &to,
                                        const Descriptor &from, const char *, int) {
  assignStatement(context, to, from, Adopt::Type);
}

/// The old value of `to` is garbage, and nothing else refers to it.
void FORTRAN_ROUTINE(AssignTemporary)(const Context &context, Descriptor &to,
                                      const Descriptor &from, const char *, int) {
  if (needsNewMemory(to, from, Adopt::Type)) {
    release(context, to.base);
    renewMemory(context, to, from, Adopt::Type);
  }
  copyShallow(to, from);
  unshare(context, to);
}

void FORTRAN_ROUTINE(CopyInAssign)(const Context &context, Descriptor &temporary,
                                   const Descriptor &variable, const char *, int) {
  temporary.setFrom(variable);
  temporary.attribute = CFI_attribute_allocatable;
  temporary.base = gather(context, variable);
  temporary.pack();
}

/// What the elements own was only lent to the temporary, so both copies are shallow.
void FORTRAN_ROUTINE(CopyOutAssign)(const Context &context, const Descriptor *variable,
                                    Descriptor &temporary, const char *, int) {
  if (variable)
    copyShallow(*variable, temporary);
  release(context, temporary.base);
  temporary.base = nullptr;
}

void FORTRAN_ROUTINE(ShallowCopyDirect)(const Context &, const Descriptor &to,
                                        const Descriptor &from, const char *, int) {
  copyShallow(to, from);
}

} // extern "C"
} // namespace ompjit::device
