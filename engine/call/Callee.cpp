#include "engine/call/Callee.h"

#include "abi/Descriptor.h"
#include "engine/Boundary.h"
#include "engine/ModuleState.h"
#include "engine/call/Registers.h"
#include "support/Try.h"

#include "flang/ISO_Fortran_binding.h"
#include "llvm/Support/MathExtras.h"

#include <alloca.h>

namespace ompjit::engine {
namespace {

using detail::Argument;
using detail::PassedType;
using Form = ValueType::Form;
using Route = Callee::Route;

bool isComplex(Element element) { return element >= Element::C32; }
bool isReal(Element element) { return element >= Element::F32; }

static_assert(abi::DescriptorHeader::currentVersion == CFI_VERSION &&
              sizeof(abi::DescriptorHeader) == offsetof(CFI_cdesc_t, dim) &&
              offsetof(abi::DescriptorHeader, type) == offsetof(CFI_cdesc_t, type) &&
              offsetof(abi::DescriptorDimension, stride) == offsetof(CFI_dim_t, sm));

template <typename T>
T load(const void *address, size_t index = 0) {
  T value;
  std::memcpy(&value, static_cast<const char *>(address) + index * sizeof(T), sizeof(T));
  return value;
}

void passScalar(Element element, bool asInC, const void *value, ArgumentWords &words) {
  switch (element) {
  case Element::I16:
    return words.addInteger(load<int16_t>(value));
  case Element::I32:
    return words.addInteger(load<int32_t>(value));
  case Element::I64:
    return words.addInteger(load<int64_t>(value));
  case Element::F32:
    return words.addReal(load<uint32_t>(value));
  case Element::F64:
    return words.addReal(load<uint64_t>(value));
  case Element::C32:
    if (asInC)
      return words.addReal(load<uint64_t>(value));
    words.addReal(load<uint32_t>(value));
    return words.addReal(load<uint32_t>(value, 1));
  case Element::C64:
    words.addReal(load<uint64_t>(value));
    return words.addReal(load<uint64_t>(value, 1));
  default:
    return words.addInteger(load<int8_t>(value));
  }
}

bool isPacked(const Argument &array, size_t rank, Order order) {
  return isContiguous({array.sizes, rank}, {array.strides, rank}, order);
}

// Each of these gives what is wrong with the argument, or null.

const char *passMemref(const ValueType &type, const Argument &array, ArgumentWords &words) {
  size_t rank = type.shape.size();
  if (type.strides.empty() && !isPacked(array, rank, Order::RowMajor))
    return "so the array must be contiguous and row-major";
  int64_t offset = type.offset.value_or(0);
  words.addAddress(nullptr); // What `memref.dealloc` would free.
  words.addAddress(offset == 0 ? array.data
                               : static_cast<const char *>(array.data) -
                                     offset * static_cast<int64_t>(sizeOf(type.element)));
  words.addInteger(offset);
  for (size_t d = 0; d < rank; ++d) {
    if (array.sizes[d] < 0 || (type.shape[d] >= 0 && type.shape[d] != array.sizes[d]))
      return "but the array has other sizes";
    words.addInteger(array.sizes[d]);
  }
  for (size_t d = 0; d < rank; ++d) {
    if (!type.strides.empty() && type.strides[d] != -1 && type.strides[d] != array.strides[d] &&
        array.sizes[d] > 1)
      return "but the array has other strides";
    words.addInteger(array.strides[d]);
  }
  return nullptr;
}

const char *passDescriptor(const ValueType &type, const Argument &array, uint64_t *&room,
                           ArgumentWords &words) {
  constexpr CFI_type_t codes[] = {CFI_type_other,         CFI_type_Bool,    CFI_type_int8_t,
                                  CFI_type_int16_t,       CFI_type_int32_t, CFI_type_int64_t,
                                  CFI_type_float,         CFI_type_double,  CFI_type_float_Complex,
                                  CFI_type_double_Complex};
  size_t rank = type.shape.size();
  if (type.contiguous && !isPacked(array, rank, Order::ColumnMajor))
    return "declared contiguous, so the array must be contiguous and column-major";
  auto *descriptor = reinterpret_cast<abi::DescriptorHeader *>(room);
  room += abi::descriptor::wordsOfRank(rank);
  auto bytes = static_cast<int64_t>(sizeOf(type.element));
  // An empty span may have no address, which Fortran would take for an absent array.
  *descriptor = {.base =
                     static_cast<char *>(array.data ? const_cast<void *>(array.data) : descriptor),
                 .elementBytes = static_cast<uint64_t>(bytes),
                 .version = abi::DescriptorHeader::currentVersion,
                 .rank = static_cast<uint8_t>(rank),
                 .type = codes[static_cast<size_t>(type.element)],
                 .attribute = CFI_attribute_other,
                 .extra = 0};
  for (size_t d = 0; d < rank; ++d) {
    if (array.sizes[d] < 0)
      return "but the array has a negative size";
    descriptor->dimensions()[d] = {1, array.sizes[d], array.strides[d] * bytes};
  }
  words.addAddress(descriptor);
  return nullptr;
}

const char *checkBareArray(const ValueType &type, size_t rank, const Argument &array) {
  bool fromFortran = !type.shape.empty();
  if (!isPacked(array, rank, Order::ColumnMajor) &&
      (fromFortran || !isPacked(array, rank, Order::RowMajor)))
    return fromFortran ? "so the array must be contiguous and column-major"
                       : "so the array must be contiguous";
  int64_t needed = type.element == Element::Unknown ? 0 : 1, given = 1;
  for (int64_t extent : type.shape)
    needed *= std::max<int64_t>(extent, 0);
  for (size_t d = 0; d < rank; ++d)
    given *= array.sizes[d];
  return given < needed ? "but the array is too small" : nullptr;
}

const char *passAnything(const Export &function, size_t index, const PassedType &type,
                         const Argument &argument, uint64_t *&room, ArgumentWords &words) {
  const ValueType &parameter = function.parameters[index];
  if (parameter.form == Form::Memref)
    return passMemref(parameter, argument, words);
  if (parameter.form == Form::Descriptor)
    return passDescriptor(parameter, argument, room, words);
  if (parameter.form == Form::Scalar) {
    passScalar(parameter.element, function.fromFortran, argument.data, words);
    return nullptr;
  }
  words.addAddress(argument.data);
  return type.kind == PassedType::Kind::Array ? checkBareArray(parameter, type.rank, argument)
                                              : nullptr;
}

Route routeOf(const ValueType &type) {
  if (type.form == Form::Memref && type.shape == std::vector<int64_t>{-1} && type.strides.empty() &&
      type.offset == 0)
    return Route::PlainVector;
  if (type.form != Form::Scalar)
    return Route::General;
  return type.element == Element::I32   ? Route::I32
         : type.element == Element::I64 ? Route::I64
         : type.element == Element::F64 ? Route::F64
                                        : Route::General;
}

void collectResults(const Callee &callee, const ResultRegisters &registers, const char *memory,
                    uint64_t *words) {
  size_t integers = 0, reals = 0;
  for (Callee::Piece piece : callee.resultPieces) {
    if (callee.resultsInMemory)
      std::memcpy(words++, memory + piece.offset, piece.bytes);
    else if (!piece.isReal)
      *words++ = registers.integers[integers++];
    else
      *words++ =
          reals < ResultRegisters::vectorReals ? registers.reals[reals++] : popX87(piece.bytes);
  }
}

} // namespace

Callee::Callee(std::shared_ptr<ModuleState> owner, const Export &signature)
    : module(std::move(owner)), signature(signature), runtime(module->engine->runtime()),
      address(module->code().find(signature.symbol)), argumentWords(ArgumentWords::registers + 1) {
  for (const ValueType &parameter : signature.parameters) {
    routes.push_back(routeOf(parameter));
    argumentWords += 3 + 2 * parameter.shape.size();
    if (parameter.form == Form::Descriptor)
      descriptorWords += abi::descriptor::wordsOfRank(parameter.shape.size());
  }

  size_t offset = 0;
  auto addPieces = [&](size_t count, bool real, size_t bytes) {
    offset = llvm::alignTo(offset, bytes);
    for (size_t i = 0; i < count; ++i, offset += bytes)
      resultPieces.push_back({real, static_cast<uint8_t>(bytes), static_cast<uint16_t>(offset)});
  };
  for (const ValueType &result : signature.results) {
    size_t bytes = sizeOf(result.element);
    if (result.form != Form::Scalar)
      addPieces(result.form == Form::Memref ? 3 + 2 * result.shape.size() : 1, false, 8);
    else if (isComplex(result.element) && !(signature.fromFortran && bytes == 8))
      addPieces(2, true, bytes / 2);
    else
      addPieces(1, isReal(result.element), bytes);
  }
  returnsFlag = !signature.results.empty() && signature.results.front().form == Form::Scalar &&
                signature.results.front().element == Element::I1;
  size_t reals = std::ranges::count(resultPieces, true, &Piece::isReal);
  resultsInMemory = reals > ResultRegisters::maxReals ||
                    resultPieces.size() - reals > ResultRegisters::maxIntegers;
}

Status Callee::invoke(const PassedType *types, const Argument *arguments,
                      uint64_t *resultWords) const {
  auto *room =
      static_cast<uint64_t *>(alloca((argumentWords + descriptorWords) * sizeof(uint64_t)));
  ArgumentWords words(room);
  room += argumentWords;
  alignas(16) char resultMemory[detail::maxResultWords * sizeof(uint64_t)];
  if (resultsInMemory)
    words.addAddress(resultMemory);

  for (size_t i = 0, count = routes.size(); i < count; ++i) {
    const Argument &argument = arguments[i];
    Route route = routes[i];
    if (route == Route::F64) {
      words.addReal(load<uint64_t>(argument.data));
    } else if (route <= Route::I64) {
      words.addInteger(route == Route::I32 ? load<int32_t>(argument.data)
                                           : load<int64_t>(argument.data));
    } else if (route == Route::PlainVector && *argument.strides == 1 && *argument.sizes >= 0) {
      words.addIntegers({0, reinterpret_cast<intptr_t>(argument.data), 0, *argument.sizes, 1});
    } else if (const char *problem = passAnything(signature, i, types[i], argument, room, words)) {
      return mismatch(i, problem);
    }
  }

  Status status = runCall([&, first = words.words, stacked = words.stacked] {
    ResultRegisters registers;
    ompjitCallWithWords(address, first, stacked, &registers);
    collectResults(*this, registers, resultMemory, resultWords);
  });
  if (!status || runtime.busy()) [[unlikely]]
    OMPJIT_TRY(module->engine->finishCall(std::move(status)));
  if (returnsFlag)
    resultWords[0] &= 1; // LLVM leaves the other bits undefined.
  return {};
}

std::vector<Array> Callee::takeResults(const uint64_t *words) const {
  // `memref.get_global` gives this in place of an allocation.
  constexpr uint64_t notAllocated = 0xdeadbeef;
  std::map<uint64_t, std::shared_ptr<void>> owners{{0, nullptr}, {notAllocated, module}};

  std::vector<Array> results;
  const Piece *piece = resultPieces.data();
  for (const ValueType &type : signature.results) {
    size_t rank = type.shape.size(), bytes = sizeOf(type.element), used = 1;
    if (type.form == Form::Memref) {
      auto [owner, isNew] = owners.try_emplace(words[0]);
      if (isNew)
        owner->second.reset(reinterpret_cast<void *>(words[0]), std::free);
      const uint64_t *sizes = words + 3, *strides = sizes + rank;
      results.push_back({type.element,
                         reinterpret_cast<void *>(words[1] + words[2] * bytes),
                         {sizes, sizes + rank},
                         {strides, strides + rank},
                         owner->second});
      used = 3 + 2 * rank;
    } else {
      auto value = std::make_shared<std::array<uint64_t, 2>>();
      used = type.form == Form::Scalar ? bytes / piece->bytes : 1;
      for (size_t i = 0; i < used; ++i)
        std::memcpy(reinterpret_cast<char *>(value.get()) + i * piece->bytes, words + i,
                    piece->bytes);
      Element element = type.form == Form::Scalar ? type.element : Element::I64;
      if (element == Element::I1)
        value->front() &= 1;
      results.push_back({.element = element, .data = value.get(), .owner = value});
    }
    words += used;
    piece += used;
  }
  return results;
}

} // namespace ompjit::engine
