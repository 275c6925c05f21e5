#include "lowering/devicelib/fortran/Derived.h"

namespace ompjit::device {
namespace {

/// Objects of one derived type that lie side by side.
struct Objects {
  char *first = nullptr;
  int64_t count = 0;
  const DerivedType *type = nullptr;
  bool releaseAfter = false;
};

/// Calls `visit(component, its address)` for every component of `root`, and of the `Objects` that
/// the visits return. Types nest without bound and a GPU's stack is small, so the path down is
/// kept on the heap.
template <typename Visit>
void walk(const Context &context, Objects root, Visit visit) {
  struct Frame {
    Objects objects;
    int64_t next;
    Frame *outer;
  };
  for (Frame frame{root, 0, nullptr};;) {
    const Objects &objects = frame.objects;
    int64_t components = objects.type->components.count();
    if (frame.next < objects.count * components) {
      const Component &component = objects.type->components.base[frame.next % components];
      char *object = objects.first + frame.next++ / components * objects.type->size;
      if (Objects inner = visit(component, object + component.offset); inner.type) {
        auto *saved = static_cast<Frame *>(allocate(context, sizeof(Frame)));
        *saved = frame;
        frame = {inner, 0, saved};
      }
      continue;
    }
    if (objects.releaseAfter)
      release(context, objects.first);
    Frame *outer = frame.outer;
    if (!outer)
      return;
    frame = *outer;
    release(context, outer);
  }
}

template <typename Visit>
void walkElements(const Context &context, const Descriptor &array, Visit visit) {
  for (int64_t i = 0, count = array.count(); i < count; ++i)
    walk(context, {array.at(i), 1, array.derivedType()}, visit);
}

int64_t countOf(const Component &component) {
  int64_t count = 1;
  for (int d = 0; d < component.rank; ++d) {
    int64_t extent =
        component.bounds.base[2 * d + 1].value - component.bounds.base[2 * d].value + 1;
    count *= extent > 0 ? extent : 0;
  }
  return count;
}

uint64_t elementBytesOf(Component::Category category, int kind, int64_t length,
                        const DerivedType *derived) {
  if (category == Component::Derived)
    return derived ? derived->size : 0;
  if (category == Component::Character)
    return length > 0 ? kind * length : 0;
  uint64_t bytes = kind == 3 ? 2 : kind == 10 ? 16 : kind;
  return category == Component::Complex ? 2 * bytes : bytes;
}

int typeCodeOf(Component::Category category, int kind) {
  int order = __builtin_ctz(kind | 16);
  int realOrder = kind < 4 ? kind - 2 : kind == 10 ? 4 : kind == 16 ? 6 : order;
  switch (category) {
  case Component::Integer:
    return CFI_type_int8_t + order;
  case Component::Unsigned:
    return CFI_type_uint8_t + order;
  case Component::Real:
    return CFI_type_half_float + realOrder;
  case Component::Complex:
    return CFI_type_half_float_Complex + realOrder;
  case Component::Character:
    return kind == 1 ? CFI_type_char : CFI_type_char16_t + order - 1;
  case Component::Logical:
    return kind == 1 ? CFI_type_Bool : CFI_type_int_least8_t + order;
  default:
    return CFI_type_struct;
  }
}

/// The objects in a component that may own memory. `address` is the component's.
Objects owners(const Component &component, char *address) {
  const DerivedType *type = component.derived.base;
  Objects objects{address, 0, type};
  if (component.genre == Component::Data && type) {
    objects.count = countOf(component);
  } else if (component.genre == Component::Allocatable) {
    // The descriptor's own type may be the host's, so it counts only if it has more components.
    const auto &array = *reinterpret_cast<Descriptor *>(address);
    bool extended = !type || type->size != array.elementBytes;
    objects = {array.base, array.count(), extended ? array.derivedType() : type};
  }
  return objects.count && objects.type && !objects.type->noDestruction ? objects : Objects();
}

void initializeProcedures(const Objects &objects) {
  const auto &procedures = objects.type->procedures;
  for (int64_t p = 0; p < procedures.count(); ++p)
    for (int64_t i = 0; i < objects.count; ++i)
      *reinterpret_cast<void **>(objects.first + i * objects.type->size +
                                 procedures.base[p].offset) = procedures.base[p].initialization;
}

Objects initializeComponent(const Component &component, char *address) {
  const DerivedType *type = component.derived.base;
  int64_t length = component.characterLength.value;
  if (component.genre != Component::Data) {
    auto &descriptor = *reinterpret_cast<Descriptor *>(address);
    bool isPointer = component.genre == Component::Pointer;
    if (isPointer && component.initialization)
      descriptor.setFrom(*static_cast<const Descriptor *>(component.initialization));
    else
      establish(descriptor, component.category, component.kind, length, type, component.rank,
                isPointer ? CFI_attribute_pointer : CFI_attribute_allocatable);
  } else if (component.initialization) {
    __builtin_memcpy(address, component.initialization,
                     countOf(component) *
                         elementBytesOf(component.category, component.kind, length, type));
  } else if (type && !type->noInitialization) {
    Objects inner{address, countOf(component), type};
    initializeProcedures(inner);
    return inner;
  }
  return {};
}

bool isAllocated(const Component &component, char *address) {
  return component.genre == Component::Allocatable && reinterpret_cast<Descriptor *>(address)->base;
}

const DerivedType *parentOf(const DerivedType &type) {
  return type.hasParent ? type.components.base[0].derived.base : nullptr;
}

/// Each image has its own copy of a type's table, so addresses may differ for the same type.
bool isSameType(const DerivedType *a, const DerivedType *b) {
  if (a == b || !a || !b)
    return a == b;
  bool same = a->size == b->size && a->name.length == b->name.length;
  for (uint64_t i = 0; same && i < a->name.length; ++i)
    same = a->name.text[i] == b->name.text[i];
  return same;
}

bool extends(const DerivedType *type, const DerivedType *ancestor) {
  while (type && !isSameType(type, ancestor))
    type = parentOf(*type);
  return type;
}

} // namespace

void establish(Descriptor &descriptor, Component::Category category, int kind, int64_t length,
               const DerivedType *derived, int rank, int attribute) {
  descriptor.base = nullptr;
  descriptor.elementBytes = elementBytesOf(category, kind, length, derived);
  descriptor.version = CFI_VERSION;
  descriptor.rank = rank;
  descriptor.type = int8_t(typeCodeOf(category, kind));
  descriptor.attribute = attribute;
  descriptor.extra = category == Component::Derived;
  // An assignment compares the extents before it knows that there is memory.
  for (int d = 0; d < rank; ++d)
    descriptor.dim[d] = {1, 0, 0};
  descriptor.setDerivedType(derived);
}

void initialize(const Context &context, const Descriptor &array) {
  const DerivedType *type = array.derivedType();
  if (!type || type->noInitialization)
    return;
  for (int64_t i = 0, count = array.count(); i < count; ++i)
    initializeProcedures({array.at(i), 1, type});
  walkElements(context, array, [](const Component &component, char *address) {
    return initializeComponent(component, address);
  });
}

void unshare(const Context &context, const Descriptor &array) {
  if (!ownsMemory(array))
    return;
  walkElements(context, array, [&](const Component &component, char *address) {
    if (isAllocated(component, address)) {
      auto &owned = *reinterpret_cast<Descriptor *>(address);
      const char *shared = owned.base;
      owned.allocate(context);
      __builtin_memcpy(owned.base, shared, owned.count() * owned.elementBytes);
    } else if (component.genre != Component::Data) {
      return Objects();
    }
    return owners(component, address);
  });
}

void destroy(const Context &context, const Descriptor &array) {
  if (!ownsMemory(array))
    return;
  walkElements(context, array, [&](const Component &component, char *address) {
    if (!isAllocated(component, address))
      return component.genre == Component::Data ? owners(component, address) : Objects();
    Objects inner = owners(component, address);
    inner.releaseAfter = true;
    auto &owned = *reinterpret_cast<Descriptor *>(address);
    if (!inner.type)
      release(context, owned.base);
    owned.base = nullptr;
    return inner;
  });
}

void refuseFinalization(const Context &context, const Descriptor &array) {
  if (const DerivedType *type = array.derivedType(); type && !type->noFinalization)
    fault(context, "a FINAL subroutine is not supported in a kernel");
}

extern "C" {

void FORTRAN_ROUTINE(Initialize)(const Context &context, const Descriptor &array, const char *,
                                 int) {
  initialize(context, array);
}

/// For a private copy: allocates the components that are allocated in the original.
void FORTRAN_ROUTINE(InitializeClone)(const Context &context, const Descriptor &clone,
                                      const Descriptor &original, const char *, int) {
  // The types of the two are the same, so one offset leads from a component to its twin.
  for (int64_t i = 0, count = clone.count(); i < count; ++i) {
    char *object = clone.at(i), *twin = original.at(i);
    walk(context, {object, 1, clone.derivedType()}, [&](const Component &component, char *address) {
      bool inClone = uint64_t(address - object) < clone.elementBytes;
      char *source = inClone ? twin + (address - object) : address;
      if (!isAllocated(component, source))
        return component.genre == Component::Data ? owners(component, address) : Objects();
      auto &owned = *reinterpret_cast<Descriptor *>(address);
      const char *shared = reinterpret_cast<Descriptor *>(source)->base;
      owned.setFrom(*reinterpret_cast<Descriptor *>(source));
      owned.allocate(context);
      if (component.category == Component::Derived)
        __builtin_memcpy(owned.base, shared, owned.count() * owned.elementBytes);
      return owners(component, address);
    });
  }
}

void FORTRAN_ROUTINE(Destroy)(const Context &context, const Descriptor &array) {
  refuseFinalization(context, array);
  destroy(context, array);
}

void FORTRAN_ROUTINE(DestroyWithoutFinalization)(const Context &context, const Descriptor &array) {
  destroy(context, array);
}

bool FORTRAN_ROUTINE(ClassIs)(const Context &, const Descriptor &object, const DerivedType *type) {
  return extends(object.derivedType(), type);
}

bool FORTRAN_ROUTINE(SameTypeAs)(const Context &, const Descriptor &a, const Descriptor &b) {
  return a.type == b.type && a.type != CFI_type_other &&
         isSameType(a.derivedType(), b.derivedType());
}

bool FORTRAN_ROUTINE(ExtendsTypeOf)(const Context &, const Descriptor &a, const Descriptor &mold) {
  if (mold.type != CFI_type_struct)
    return mold.type == CFI_type_other || a.type == mold.type;
  return extends(a.derivedType(), mold.derivedType());
}

} // extern "C"
} // namespace ompjit::device
