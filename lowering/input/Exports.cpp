#include "lowering/input/Exports.h"

#include "lowering/input/FortranTypes.h"
#include "lowering/ir/Markers.h"
#include "lowering/support/Compilation.h"

#include "flang/Optimizer/Dialect/FIRType.h"
#include "flang/Optimizer/Support/InternalNames.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

using Element = ValueType::Element;
using Form = ValueType::Form;

Element integerElement(unsigned width) {
  switch (width) {
  case 1:
    return Element::I1;
  case 8:
    return Element::I8;
  case 16:
    return Element::I16;
  case 32:
    return Element::I32;
  case 64:
    return Element::I64;
  default:
    return Element::Unknown;
  }
}

Element elementOf(Type type) {
  if (type.isIndex())
    return Element::I64;
  if (type.isInteger())
    return integerElement(type.getIntOrFloatBitWidth());
  if (auto logical = dyn_cast<fir::LogicalType>(type))
    return integerElement(8 * logical.getFKind());
  auto complex = dyn_cast<ComplexType>(type);
  Type real = complex ? complex.getElementType() : type;
  if (real.isF32())
    return complex ? Element::C32 : Element::F32;
  if (real.isF64())
    return complex ? Element::C64 : Element::F64;
  return Element::Unknown;
}

std::vector<int64_t> toExtents(ArrayRef<int64_t> values) {
  std::vector<int64_t> extents(values.begin(), values.end());
  std::ranges::replace(extents, ShapedType::kDynamic, -1);
  return extents;
}

void describeMemref(MemRefType type, ValueType &value) {
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (failed(type.getStridesAndOffset(strides, offset)))
    return;
  value.form = Form::Memref;
  value.element = elementOf(type.getElementType());
  value.shape = toExtents(type.getShape());
  if (!type.getLayout().isIdentity())
    value.strides = toExtents(strides);
  value.offset = ShapedType::isDynamic(offset) ? std::nullopt : std::optional(offset);
}

void describeFortranVariable(Type type, ValueType &value) {
  Type data = fir::unwrapRefType(type);
  value.form = Form::Pointer;
  if (auto box = dyn_cast<fir::BaseBoxType>(data)) {
    // A caller's array is neither an allocatable nor a pointer, and has one rank.
    value.form = data == type && !box.isAssumedRank() ? Form::Descriptor : Form::Other;
    data = fir::unwrapRefType(box.getEleTy());
  }
  if (auto array = dyn_cast<fir::SequenceType>(data)) {
    value.shape = toExtents(array.getShape());
    data = array.getEleTy();
  }
  value.element = elementOf(data);
}

ValueType describe(Type type, bool fromFortran) {
  ValueType value;
  if (fromFortran)
    value.text = spellAsFortran(type);
  if (value.text.empty())
    llvm::raw_string_ostream(value.text) << type;
  if (auto memref = dyn_cast<MemRefType>(type))
    describeMemref(memref, value);
  else if (isa<fir::ReferenceType, fir::BaseBoxType>(type))
    describeFortranVariable(type, value);
  else if (isa<LLVM::LLVMPointerType>(type))
    value.form = Form::Pointer;
  else if (value.element = elementOf(type); value.element != Element::Unknown)
    value.form = Form::Scalar;
  return value;
}

std::string sourceName(FunctionOpInterface function) {
  auto mangled = function->getAttrOfType<StringAttr>("fir.internal_name");
  StringRef name = mangled ? mangled.getValue() : function.getName();
  if (!name.starts_with("_QP") && !name.starts_with("_QM"))
    return name.str();
  auto [kind, parts] = fir::NameUniquer::deconstruct(name);
  if (kind != fir::NameUniquer::NameKind::PROCEDURE)
    return name.str();
  return parts.modules.empty() ? parts.name : parts.modules.front() + "::" + parts.name;
}

bool isVisibleDefinition(FunctionOpInterface function) {
  auto lowered = dyn_cast<LLVM::LLVMFuncOp>(*function);
  auto linkage = lowered ? lowered.getLinkageAttr()
                         : function->getAttrOfType<LLVM::LinkageAttr>("llvm.linkage");
  return !function.isExternal() && !function.isPrivate() &&
         (!linkage ||
          llvm::is_contained({LLVM::Linkage::External, LLVM::Linkage::Weak, LLVM::Linkage::WeakODR},
                             linkage.getLinkage()));
}

} // namespace

void describeExports(ModuleOp module, std::vector<Export> &exports) {
  for (auto function : module.getOps<FunctionOpInterface>()) {
    function->removeAttr(markers::exported);
    if (!isVisibleDefinition(function))
      continue;
    function->setAttr(markers::exported, mlir::Builder(module).getI64IntegerAttr(exports.size()));
    Export &entry = exports.emplace_back();
    entry.name = sourceName(function);
    entry.fromFortran = function.getName().starts_with("_Q") ||
                        function->hasAttr("fir.internal_name") ||
                        function->hasAttr("fir.bindc_name");
    entry.location = toSourceLocation(function.getLoc());
    for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
      entry.parameters.push_back(describe(type, entry.fromFortran));
      entry.parameters.back().contiguous = !!function.getArgAttr(index, "fir.contiguous");
      if (auto name = function.getArgAttrOfType<StringAttr>(index, "fir.bindc_name"))
        entry.parameters.back().name = name.str();
    }
    for (Type type : function.getResultTypes())
      entry.results.push_back(describe(type, entry.fromFortran));
  }
}

void adoptExports(ModuleOp module, ArrayRef<Export> own, std::vector<Export> &exports) {
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (auto index = function->getAttrOfType<IntegerAttr>(markers::exported))
      function->setAttr(markers::exported,
                        IntegerAttr::get(index.getType(), index.getValue() + exports.size()));
  llvm::append_range(exports, own);
}

void bindExports(ModuleOp module, std::vector<Export> &exports) {
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    auto index = cast_if_present<IntegerAttr>(function->removeAttr(markers::exported));
    // The wrapper that `llvm.emit_c_interface` asks for inherits the mark, and has other types.
    if (index && function.getLinkage() != LLVM::Linkage::Internal &&
        (exports[index.getInt()].symbol.empty() ||
         !function.getName().starts_with("_mlir_ciface_")))
      exports[index.getInt()].symbol = function.getName().str();
  }
  std::erase_if(exports, [](const Export &entry) { return entry.symbol.empty(); });
}

} // namespace ompjit::lowering
