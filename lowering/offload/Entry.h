// The parameters of a kernel's entry, while it is being outlined.
#pragma once

#include "lowering/offload/SiteBuilder.h"

namespace ompjit::lowering {

/// Parameters are added freely. Only those that the kernel turns out to use cost anything.
class Entry {
public:
  /// `block`'s present arguments must have lost their uses by the time of `finish`.
  Entry(SiteBuilder &site, mlir::Block &block) : site(site), block(block) {}

  /// `bind` is called at most once, and adds to the site what host code must then give.
  mlir::Value add(Slot slot, std::function<Parameter()> bind);
  mlir::Value addAddress(uint32_t map);
  mlir::Value addValue(Slot slot, Operand operand);

  /// Builds code that comes before all else. It may use nothing but parameters.
  Builder prologue() { return {site.builder.getLoc(), &block}; }

  /// Has the host compute `value` too, if it follows from integer parameters by pure arithmetic.
  std::optional<Operand> hoist(mlir::Value value);
  /// Tells `hoist` that the host already has the kernel's `value` as `host`.
  void mirror(mlir::Value value, mlir::Value host) { mirrors[value] = host; }
  /// Tells `hoist` to take the kernel's `standIn` for `value`.
  void substitute(mlir::Value value, mlir::Value standIn) {
    mirror(value, computeOnHost(standIn, 0));
  }

  /// Drops the old arguments and the unused ones, and lists the rest in the kernel and the site.
  void finish(Kernel &kernel);

  SiteBuilder &site;
  mlir::Block &block;

private:
  struct Argument {
    Slot slot;
    std::function<Parameter()> bind;
    std::optional<Parameter> parameter;
  };
  const Parameter &parameterOf(Argument &argument);
  mlir::Value computeOnHost(mlir::Value value, unsigned depth);

  llvm::DenseMap<mlir::Value, Argument> arguments;
  llvm::DenseMap<mlir::Value, mlir::Value> mirrors;
};

} // namespace ompjit::lowering
