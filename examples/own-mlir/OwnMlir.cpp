// An application with an MLIR of its own: it rewrites square.mlir to double instead, and runs that.
// Usage: own-mlir square.mlir
#include <ompjit/mlir.h>

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Parser/Parser.h"

namespace {

ompjit::Status run(mlir::ModuleOp op, std::span<double> x) {
  ompjit::Result<ompjit::Engine> engine = ompjit::Engine::create();
  if (!engine)
    return engine.error();
  ompjit::Result<ompjit::Module> module = ompjit::load(*engine, op);
  if (!module)
    return module.error();
  auto function = module->find<void(std::span<double>)>("square");
  return function ? (*function)(x) : function.error();
}

} // namespace

int main(int count, char **words) {
  using namespace mlir;
  MLIRContext context;
  context.loadDialect<arith::ArithDialect, func::FuncDialect, memref::MemRefDialect,
                      omp::OpenMPDialect>();
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(count > 1 ? words[1] : "-", &context);
  if (!module)
    return 1;
  module->walk([](arith::MulFOp product) {
    IRRewriter(product).replaceOpWithNewOp<arith::AddFOp>(product, product.getLhs(),
                                                          product.getRhs());
  });

  std::vector<double> x{1, 2, 3};
  if (ompjit::Status status = run(*module, x); !status) {
    llvm::errs() << status.error().str() << '\n';
    return 1;
  }
  std::printf("doubled: %g %g %g\n", x[0], x[1], x[2]);
}
