#include "lowering/offload/Privates.h"

#include "lowering/offload/Accesses.h"
#include "lowering/offload/LeagueCopies.h"
#include "lowering/offload/UnchangedCopies.h"
#include "lowering/support/Layout.h"
#include "lowering/support/Privatise.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Upstream's accessor for this crashes where no private variable has a map.
Value mapOfPrivate(omp::TargetOp target, size_t index) {
  ArrayRef<int64_t> maps = target.getPrivateMaps().value_or(ArrayRef<int64_t>());
  if (index >= maps.size() || static_cast<uint64_t>(maps[index]) >= target.getMapVars().size())
    return {};
  return target.getMapVars()[maps[index]];
}

/// How the engine can make the private copy, if it needs no privatiser. All teams then share one.
std::optional<Privacy> plainPrivacy(const MapItem &item, omp::PrivateClauseOp privatiser,
                                    Value variable, const SymbolTable &symbols) {
  if (!item.isHolder())
    return copiesBits(privatiser) && item.members.empty() ? std::optional(Privacy::Copied)
                                                          : std::nullopt;
  bool isWritten = isa<LLVM::LLVMPointerType>(variable.getType()) &&
                   findAccesses(variable, symbols, {.descriptor = true}).writes;
  // With nothing to release it is a Fortran pointer, whose target is not private.
  if (!item.pointee || privatiser.getDeallocRegion().empty() || !onlyAllocates(privatiser) ||
      holdsPointers(item.dataType()) || (isWritten && !item.isTemporary()))
    return std::nullopt;
  return privatiser.getCopyRegion().empty() ? Privacy::Uninitialised : Privacy::Copied;
}

/// Whether one team could see what another does to the copy. They have no way to wait for each
/// other but atomics and `critical`.
bool teamsCouldTell(omp::PrivateClauseOp privatiser, Value variable, const Behaviour &behaviour,
                    const SymbolTable &symbols) {
  if (!behaviour.atomic && !behaviour.critical)
    return false;
  Accesses accesses = findAccesses(variable, symbols);
  bool ownsMemory = !privatiser.getDeallocRegion().empty() ||
                    (holdsPointers(privatiser.getType()) && !descriptorRank(privatiser.getType()));
  return ownsMemory ? accesses.any() : accesses.writes && (accesses.atomic || behaviour.critical);
}

/// The kernel's view of the original of a private variable that has no map.
Value captureOriginal(Entry &entry, Value host, omp::PrivateClauseOp privatiser,
                      Privates &privates) {
  if (!isa<LLVM::LLVMPointerType>(host.getType())) {
    Value slot = entry.site.builder.allocate(host.getType());
    entry.site.builder.store(host, slot);
    host = slot;
  }
  Value original = entry.prologue().null();
  privates.unmapped.push_back({original, host, privatiser.getType()});
  return original;
}

} // namespace

FailureOr<Privates> privatiseTarget(Entry &entry, omp::TargetOp target, const Closure &closure,
                                    std::vector<MapItem> &items, const MapArguments &arguments) {
  const SymbolTable &symbols = entry.site.offloading.graph.table;
  auto clauses = cast<omp::BlockArgOpenMPOpInterface>(*target);
  shareUnchangedCopies(target, symbols);
  Privates privates;
  Builder builder = entry.prologue();
  SmallVector<Value> originals;
  SmallVector<Attribute> names;
  SmallVector<LeagueCopy> shared;
  bool hasTeams = !target.getRegion().getOps<omp::TeamsOp>().empty();
  llvm::BitVector replaced(entry.block.getNumArguments());
  for (auto [index, variable] : llvm::enumerate(clauses.getPrivateBlockArgs())) {
    auto name = cast<SymbolRefAttr>((*target.getPrivateSyms())[index]);
    auto privatiser = symbols.lookup<omp::PrivateClauseOp>(name.getLeafReference());
    if (!privatiser)
      return target.emitError("there is no privatiser ") << name;
    Value map = mapOfPrivate(target, index);
    auto item = llvm::find_if(items, [&](MapItem &item) { return item.op.getResult() == map; });
    bool isMapped = item != items.end();
    Value original =
        isMapped ? arguments.lookup(item->op)
                 : captureOriginal(entry, target.getPrivateVars()[index], privatiser, privates);
    if (original.getType() != variable.getType())
      original = builder.load(variable.getType(), original);

    std::optional<Privacy> plain = isMapped ? plainPrivacy(*item, privatiser, variable, symbols)
                                   : copiesBits(privatiser) ? std::optional(Privacy::Copied)
                                                            : std::nullopt;
    if (plain) {
      variable.replaceAllUsesWith(original);
      replaced.set(variable.getArgNumber());
    } else if (hasTeams && teamsCouldTell(privatiser, variable, closure.behaviour, symbols)) {
      shared.push_back({privatiser, original, variable});
      replaced.set(variable.getArgNumber());
    } else {
      originals.push_back(original);
      names.push_back(name);
    }
    if (isMapped && plain)
      privates.privacy[item->op] = *plain;
    else if (isMapped && (!item->isHolder() || !privatiser.getDeallocRegion().empty()))
      privates.sources[item->op] = !privatiser.getCopyRegion().empty();
  }

  shareAmongTeams(entry, builder, shared);
  entry.block.eraseArguments(replaced);
  target.getPrivateVarsMutable().assign(originals);
  target.setPrivateSymsAttr(builder.getArrayAttr(names));
  PrivateCopies copies(builder, target);
  for (Operation *exit : exitsOf(target.getRegion())) {
    builder.setInsertionPoint(exit);
    copies.release(builder);
  }
  return privates;
}

} // namespace ompjit::lowering
