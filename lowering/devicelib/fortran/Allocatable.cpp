// ALLOCATE, DEALLOCATE and association, for allocatables and pointers.
#include "lowering/devicelib/Bytes.h"
#include "lowering/devicelib/fortran/Derived.h"

namespace ompjit::device {
namespace {

/// The STAT= and ERRMSG= of a statement.
struct Outcome {
  const Context &context;
  bool hasStat;
  const Descriptor *message;

  int fail(int stat, const char *text) const {
    if (!hasStat)
      fault(context, text);
    if (message && message->base) {
      size_t length = lengthOf(text, message->elementBytes);
      __builtin_memcpy(message->base, text, length);
      fillBlanks(message->base + length, message->elementBytes - length);
    }
    return stat;
  }
};

/// Such an object makes ALLOCATE fail, and the steps before the failure must leave it as it is.
bool isAllocated(const Descriptor &object) {
  return object.attribute == CFI_attribute_allocatable && object.base;
}

int allocateObject(const Outcome &outcome, Descriptor &object, const Descriptor *source) {
  const Context &context = outcome.context;
  if (isAllocated(object))
    return outcome.fail(CFI_ERROR_BASE_ADDR_NOT_NULL, "ALLOCATE of an object that is allocated");
  if (outcome.hasStat)
    object.base = static_cast<char *>(tryAllocate(context, object.pack()));
  else
    object.allocate(context);
  if (!object.base)
    return outcome.fail(CFI_ERROR_MEM_ALLOCATION, "the device's heap is full");

  if (source) {
    copyShallow(object, *source);
    unshare(context, object);
  } else {
    initialize(context, object);
  }
  return 0;
}

int deallocateObject(const Outcome &outcome, Descriptor &object) {
  if (!object.base)
    return outcome.fail(CFI_ERROR_BASE_ADDR_NULL, "DEALLOCATE of an object that is not allocated");
  refuseFinalization(outcome.context, object);
  destroy(outcome.context, object);
  release(outcome.context, object.base);
  object.base = nullptr;
  return 0;
}

/// Gives a polymorphic object without memory its declared type again. Null stands for `class(*)`.
void resetType(Descriptor &object, const DerivedType *declared) {
  object.type = declared ? CFI_type_struct : CFI_type_other;
  object.elementBytes = declared ? declared->size : 0;
  object.setDerivedType(declared);
}

/// The object keeps its attribute and its room for an addendum. A scalar mold gives no shape.
void applyMold(Descriptor &object, const Descriptor &mold, int rank) {
  object.setShapeFrom(mold);
  object.rank = rank;
  object.base = nullptr;
  object.setTypeFrom(mold);
}

void associate(Descriptor &pointer, const Descriptor &target) {
  pointer.base = target.base;
  pointer.setShapeFrom(target);
  pointer.setTypeFrom(target);
}

void remap(const Context &context, Descriptor &pointer, const Descriptor &target,
           const Descriptor &bounds) {
  int64_t stride = target.rank ? target.dim[0].stride : int64_t(target.elementBytes);
  int64_t available = target.count();
  pointer.base = target.base;
  for (int d = 0; d < pointer.rank; ++d) {
    pointer.setBounds(d, bounds.integerAt(2 * d), bounds.integerAt(2 * d + 1));
    pointer.dim[d].stride = stride;
    stride *= pointer.dim[d].extent;
  }
  if (available >= 0 && pointer.count() > available)
    fault(context, "a remapped pointer has more elements than its target");
}

void establishObject(Descriptor &object, int category, int kind, int64_t length,
                     const DerivedType *derived, int rank, int attribute) {
  if (attribute == CFI_attribute_allocatable && object.base)
    return;
  uint8_t hadAddendum = object.extra & 1;
  establish(object, Component::Category(category), kind, length, derived, rank, attribute);
  object.extra |= hadAddendum;
  object.setDerivedType(derived);
}

} // namespace

extern "C" {

#define OBJECT_ROUTINES(Kind, ofIntrinsic, ofCharacter, ofDerived, attribute)                      \
  void FORTRAN_ROUTINE(ofIntrinsic)(const Context &, Descriptor &object, int category, int kind,   \
                                    int rank, int) {                                               \
    establishObject(object, category, kind, 0, nullptr, rank, attribute);                          \
  }                                                                                                \
  void FORTRAN_ROUTINE(ofCharacter)(const Context &, Descriptor &object, int64_t length, int kind, \
                                    int rank, int) {                                               \
    establishObject(object, Component::Character, kind, length, nullptr, rank, attribute);         \
  }                                                                                                \
  void FORTRAN_ROUTINE(ofDerived)(const Context &, Descriptor &object, const DerivedType *type,    \
                                  int rank, int) {                                                 \
    establishObject(object, Component::Derived, 0, 0, type, rank, attribute);                      \
  }                                                                                                \
  void FORTRAN_ROUTINE(Kind##ApplyMold)(const Context &, Descriptor &object,                       \
                                        const Descriptor &mold, int rank) {                        \
    if (!isAllocated(object))                                                                      \
      applyMold(object, mold, rank);                                                               \
  }                                                                                                \
  void FORTRAN_ROUTINE(Kind##SetBounds)(const Context &, Descriptor &object, int d, int64_t lower, \
                                        int64_t upper) {                                           \
    if (!isAllocated(object))                                                                      \
      object.setBounds(d, lower, upper);                                                           \
  }                                                                                                \
  int FORTRAN_ROUTINE(Kind##AllocateSource)(const Context &context, Descriptor &object,            \
                                            const Descriptor &source, bool hasStat,                \
                                            const Descriptor *message, const char *, int) {        \
    return allocateObject({context, hasStat, message}, object, &source);                           \
  }                                                                                                \
  int FORTRAN_ROUTINE(Kind##Deallocate)(const Context &context, Descriptor &object, bool hasStat,  \
                                        const Descriptor *message, const char *, int) {            \
    return deallocateObject({context, hasStat, message}, object);                                  \
  }                                                                                                \
  int FORTRAN_ROUTINE(Kind##DeallocatePolymorphic)(const Context &context, Descriptor &object,     \
                                                   const DerivedType *declared, bool hasStat,      \
                                                   const Descriptor *message, const char *, int) { \
    int stat = deallocateObject({context, hasStat, message}, object);                              \
    resetType(object, declared);                                                                   \
    return stat;                                                                                   \
  }

OBJECT_ROUTINES(Allocatable, AllocatableInitIntrinsicForAllocate,
                AllocatableInitCharacterForAllocate, AllocatableInitDerivedForAllocate,
                CFI_attribute_allocatable)
OBJECT_ROUTINES(Pointer, PointerNullifyIntrinsic, PointerNullifyCharacter, PointerNullifyDerived,
                CFI_attribute_pointer)

int FORTRAN_ROUTINE(AllocatableAllocate)(const Context &context, Descriptor &object, void *,
                                         bool hasStat, const Descriptor *message, const char *, int,
                                         void *) {
  return allocateObject({context, hasStat, message}, object, nullptr);
}

int FORTRAN_ROUTINE(PointerAllocate)(const Context &context, Descriptor &object, bool hasStat,
                                     const Descriptor *message, const char *, int, void *) {
  return allocateObject({context, hasStat, message}, object, nullptr);
}

int FORTRAN_ROUTINE(MoveAlloc)(const Context &context, Descriptor &to, Descriptor &from,
                               const DerivedType *declared, bool hasStat, const Descriptor *message,
                               const char *, int) {
  if (to.base && to.base == from.base)
    return Outcome{context, hasStat, message}.fail(109, "MOVE_ALLOC of an object to itself");
  if (to.base)
    deallocateObject({context, hasStat, message}, to);
  if (!from.base)
    return 0;
  associate(to, from);
  from.base = nullptr;
  if (declared)
    resetType(from, declared);
  return 0;
}

void FORTRAN_ROUTINE(PointerAssociate)(const Context &, Descriptor &pointer,
                                       const Descriptor &target) {
  associate(pointer, target);
}

void FORTRAN_ROUTINE(PointerAssociateScalar)(const Context &, Descriptor &pointer, char *target) {
  pointer.base = target;
}

void FORTRAN_ROUTINE(PointerAssociateLowerBounds)(const Context &, Descriptor &pointer,
                                                  const Descriptor &target,
                                                  const Descriptor &bounds) {
  associate(pointer, target);
  for (int d = 0; d < pointer.rank; ++d)
    pointer.dim[d].lower = pointer.dim[d].extent ? bounds.integerAt(d) : 1;
}

void FORTRAN_ROUTINE(PointerAssociateRemapping)(const Context &context, Descriptor &pointer,
                                                const Descriptor &target, const Descriptor &bounds,
                                                const char *, int) {
  remap(context, pointer, target, bounds);
  pointer.setTypeFrom(target);
}

void FORTRAN_ROUTINE(PointerAssociateRemappingMonomorphic)(const Context &context,
                                                           Descriptor &pointer,
                                                           const Descriptor &target,
                                                           const Descriptor &bounds, const char *,
                                                           int) {
  remap(context, pointer, target, bounds);
  if (pointer.characterKind())
    pointer.elementBytes = target.elementBytes;
}

bool FORTRAN_ROUTINE(PointerIsAssociatedWith)(const Context &, const Descriptor &pointer,
                                              const Descriptor *target) {
  if (!target || !pointer.base)
    return pointer.base;
  bool same = pointer.base == target->base && pointer.rank == target->rank &&
              (pointer.elementBytes || pointer.type == CFI_type_struct) &&
              (!pointer.characterKind() || pointer.elementBytes == target->elementBytes);
  for (int d = 0; same && d < pointer.rank; ++d) {
    const Dimension &own = pointer.dim[d], &other = target->dim[d];
    same =
        own.extent && own.extent == other.extent && (own.extent == 1 || own.stride == other.stride);
  }
  return same;
}

} // extern "C"
} // namespace ompjit::device
