// What can be checked when a function is looked up.
#include "engine/call/Callee.h"

#include "support/Try.h"

namespace ompjit::engine {
namespace {

using detail::PassedType;
using Form = ValueType::Form;
using Kind = PassedType::Kind;

std::string describe(const PassedType &type) {
  std::string element = type.element == Element::Unknown ? "another type" : nameOf(type.element);
  if (type.kind == Kind::Pointer)
    return "a pointer to " + element;
  if (type.rank == PassedType::anyRank)
    return "an array";
  if (type.rank == 0)
    return "a scalar of " + element;
  return concat("a ", type.rank, "-dimensional array of ", element);
}

bool canPass(const PassedType &given, const ValueType &wanted) {
  bool sameElement = given.element == wanted.element && wanted.element != Element::Unknown;
  switch (wanted.form) {
  case Form::Scalar:
    return sameElement && given.kind != Kind::Pointer && given.rank == 0;
  case Form::Pointer:
    // Fortran takes scalars by reference, and arrays of explicit shape as an address.
    if (given.kind == Kind::Scalar)
      return sameElement && wanted.shape.empty();
    return sameElement || wanted.element == Element::Unknown ||
           (given.kind == Kind::Pointer && given.element == Element::Unknown);
  case Form::Memref:
  case Form::Descriptor:
    return sameElement && given.rank == std::ssize(wanted.shape);
  case Form::Other:
    break;
  }
  return false;
}

bool canReturn(const ValueType &given, const PassedType &wanted) {
  if (wanted.kind == Kind::Array)
    return wanted.rank == PassedType::anyRank && given.form != Form::Pointer;
  if (wanted.kind == Kind::Pointer)
    return given.form == Form::Pointer;
  return given.form == Form::Scalar && given.element == wanted.element;
}

std::string counted(size_t count, const char *noun) {
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

template <typename... Parts>
Error wrongSignature(const Export &function, const Parts &...parts) {
  return {ErrorKind::Symbol, concat(parts...), function.location};
}

} // namespace

Error Callee::mismatch(size_t index, std::string_view problem) const {
  const ValueType &parameter = signature.parameters[index];
  return wrongSignature(signature, "parameter ", index + 1,
                        parameter.name.empty() ? "" : " (" + parameter.name + ")", " of '",
                        signature.name, "' is ", parameter.text, ", ", problem);
}

Status Callee::checkParameters(std::span<const PassedType> types) const {
  if (types.size() != signature.parameters.size())
    return wrongSignature(signature, "'", signature.name, "' takes ",
                          counted(signature.parameters.size(), "argument"), ", not ", types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    if (signature.parameters[i].form == Form::Other)
      return mismatch(i, "which cannot be passed from outside the program");
    if (!canPass(types[i], signature.parameters[i]))
      return mismatch(i, "but is given " + describe(types[i]));
  }

  // Nothing may call a function whose results it cannot receive.
  for (const ValueType &result : signature.results)
    if (result.form == Form::Other || result.form == Form::Descriptor ||
        (result.form == Form::Memref && result.element == Element::Unknown) ||
        resultWordCount > detail::maxResultWords)
      return wrongSignature(signature, "'", signature.name, "' returns ", result.text,
                            ", which cannot be received outside the program");
  return {};
}

Status Callee::checkResults(std::span<const PassedType> types) const {
  if (types.size() != signature.results.size())
    return wrongSignature(signature, "'", signature.name, "' has ",
                          counted(signature.results.size(), "result"), ", not ", types.size());
  for (size_t i = 0; i < types.size(); ++i)
    if (!canReturn(signature.results[i], types[i]))
      return wrongSignature(signature, "result ", i + 1, " of '", signature.name, "' is ",
                            signature.results[i].text, ", not ", describe(types[i]));
  return {};
}

} // namespace ompjit::engine
