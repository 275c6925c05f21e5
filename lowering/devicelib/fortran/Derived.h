// Objects of derived type: what Flang says of their types, and walks over their components.
#pragma once

#include "lowering/devicelib/fortran/Descriptor.h"

namespace ompjit::device {

/// A Fortran pointer within the tables below.
template <typename Target, int rank, bool toDerived = true>
struct TablePointer {
  const Target *base;
  uint64_t elementBytes, header;
  int64_t rest[3 * rank + 2 * toDerived];

  int64_t count() const { return base ? rest[1] : 0; }
};

struct TypeName {
  const char *text;
  uint64_t length, header;
};

// These follow the types of Flang's intrinsic module `__fortran_type_info`.

struct TypeValue {
  uint8_t genre;
  int64_t value;
};

struct Component {
  enum Genre : uint8_t { Data = 1, Pointer, Allocatable };
  enum Category : uint8_t { Integer, Unsigned, Real, Complex, Character, Logical, Derived };

  TypeName name;
  Genre genre;
  Category category;
  uint8_t kind, rank;
  uint64_t offset;
  TypeValue characterLength;
  TablePointer<DerivedType, 0> derived;
  TablePointer<TypeValue, 1> lengthValues;
  TablePointer<TypeValue, 2> bounds;
  const void *initialization;
};

struct ProcedureComponent {
  TypeName name;
  uint64_t offset;
  void *initialization;
};

struct DerivedType {
  TablePointer<void, 1> bindings;
  TypeName name;
  uint64_t size;
  TablePointer<DerivedType, 0> uninstantiated;
  TablePointer<int64_t, 1, false> kindParameters;
  TablePointer<int8_t, 1, false> lengthParameterKinds;
  TablePointer<Component, 1> components;
  TablePointer<ProcedureComponent, 1> procedures;
  TablePointer<void, 1> specialBindings;
  uint32_t specialBits;
  bool hasParent, noInitialization, noDestruction, noFinalization, noDefinedAssignment;
};
static_assert(sizeof(DerivedType) == 440 && sizeof(Component) == 256);

/// Whether an object of the array's type may own memory through allocatable components.
inline bool ownsMemory(const Descriptor &array) {
  const DerivedType *type = array.derivedType();
  return type && !type->noDestruction;
}

/// Makes an unallocated descriptor. Its dimensions are left alone.
void establish(Descriptor &descriptor, Component::Category category, int kind, int64_t length,
               const DerivedType *derived, int rank, int attribute);

// Each of these treats all elements of `array`, and does nothing for an intrinsic type.

/// Applies default initialisation.
void initialize(const Context &context, const Descriptor &array);
/// Makes a deep copy of a shallow one: gives each allocated component memory of its own.
void unshare(const Context &context, const Descriptor &array);
/// Deallocates the allocated components.
void destroy(const Context &context, const Descriptor &array);
/// Faults if the type has a final subroutine, which only the host's runtime can call.
void refuseFinalization(const Context &context, const Descriptor &array);

/// Copies the elements, and nothing that they own. `from` may be a scalar. Characters are cut or
/// padded.
void copyShallow(const Descriptor &to, const Descriptor &from);

} // namespace ompjit::device
