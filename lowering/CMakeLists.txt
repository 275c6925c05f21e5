file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/lowering/(devicelib|fortran)/")

add_subdirectory(devicelib)
add_subdirectory(fortran)

add_library(ompjit_lowering STATIC ${sources})
target_link_libraries(ompjit_lowering PUBLIC ompjit_headers ompjit_llvm PRIVATE ompjit_devicelib)
target_precompile_headers(ompjit_lowering PRIVATE
  <llvm/IR/IRBuilder.h>
  <llvm/IR/Dominators.h>
  <llvm/IR/InstIterator.h>
  <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h>
  <llvm/IR/PassManager.h>
  <llvm/Analysis/LoopInfo.h>
  <llvm/Target/TargetMachine.h>
  <mlir/Dialect/LLVMIR/LLVMDialect.h>
  <mlir/Dialect/OpenMP/OpenMPDialect.h>
  <mlir/IR/Builders.h>
  <mlir/IR/BuiltinOps.h>
  <mlir/IR/IRMapping.h>
  <mlir/Pass/PassManager.h>)
