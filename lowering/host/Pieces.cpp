#include "lowering/host/Pieces.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

// In instructions, of which about 10,000 are compiled in a second.
constexpr unsigned smallestKept = 1500, smallestCut = 10000, pieceSize = 2000, largestLent = 200;
/// Each piece costs a pass over all symbols.
constexpr unsigned maxPieces = 64;
/// For every so many of those, there is one more for what is not optimised.
constexpr unsigned quickShare = 4;

using Symbol = const GlobalValue *;
using Symbols = SetVector<Symbol>;

/// Whether each piece may have its own.
bool isRepeatable(Symbol symbol) {
  const auto *variable = dyn_cast<GlobalVariable>(symbol);
  return symbol->hasLinkOnceLinkage() ||
         (variable && variable->hasLocalLinkage() && variable->isConstant() &&
          variable->hasGlobalUnnamedAddr());
}

std::string bitcodeOf(const Module &module) {
  std::string bytes;
  raw_string_ostream stream(bytes);
  WriteBitcodeToFile(module, stream);
  return bytes;
}

class Cutter {
public:
  Cutter(const Module &module, unsigned count)
      : module(module), pieces(count + divideCeil(count, quickShare)) {
    for (const GlobalValue &symbol : module.global_values())
      if (!symbol.isDeclaration())
        noteUsers(&symbol, &symbol);

    EquivalenceClasses<Symbol> together;
    for (const GlobalValue &symbol : module.global_values()) {
      if (symbol.isDeclaration() || isRepeatable(&symbol))
        continue;
      together.insert(&symbol);
      bool staysHome = !isSmall(&symbol);
      for (Symbol used : reach({&symbol}, isRepeatable))
        if ((used->hasLocalLinkage() && !isRepeatable(used)) || isa<GlobalAlias>(symbol)) {
          together.unionSets(&symbol, used);
          staysHome = true;
        }
      if (!staysHome)
        lendable.insert(&symbol);
    }
    // The others get pieces of their own, for which the quick back end will do.
    DenseSet<Symbol> optimised;
    for (const Function &function : module)
      if (together.contains(&function) && !function.hasOptNone())
        optimised.insert(together.getLeaderValue(&function));
    for (const GlobalValue &symbol : module.global_values())
      if (together.contains(&symbol)) {
        Symbol leader = together.getLeaderValue(&symbol);
        uint64_t hash = xxh3_64bits(leader->getName());
        pieces[optimised.contains(leader) ? hash % count : count + hash % (pieces.size() - count)]
            .insert(&symbol);
      }
  }

  std::vector<std::string> write() const {
    std::vector<std::string> all;
    for (const Symbols &own : pieces)
      if (!own.empty())
        all.push_back(bitcodeOf(*extract(own)));
    return all;
  }

private:
  static bool isSmall(Symbol symbol) {
    if (!symbol->hasExternalLinkage())
      return false;
    if (const auto *function = dyn_cast<Function>(symbol))
      return !function->hasFnAttribute(Attribute::NoInline) &&
             function->getInstructionCount() <= largestLent;
    const auto *variable = dyn_cast<GlobalVariable>(symbol);
    return variable && variable->isConstant();
  }

  void noteUsers(const Value *value, Symbol symbol) {
    for (const User *user : value->users())
      if (const auto *instruction = dyn_cast<Instruction>(user))
        uses[instruction->getFunction()].insert(symbol);
      else if (const auto *other = dyn_cast<GlobalValue>(user))
        uses[other].insert(symbol);
      else
        noteUsers(user, symbol);
  }

  /// The roots, what they use, and what is used by those that `isFollowed`.
  Symbols reach(ArrayRef<Symbol> roots, function_ref<bool(Symbol)> isFollowed) const {
    Symbols found(roots.begin(), roots.end());
    for (size_t next = 0; next < found.size(); ++next)
      if (auto used = uses.find(found[next]);
          used != uses.end() && (next < roots.size() || isFollowed(found[next])))
        found.insert_range(used->second);
    return found;
  }

  std::unique_ptr<Module> extract(const Symbols &own) const {
    auto isCopied = [&](Symbol symbol) {
      return isRepeatable(symbol) || lendable.contains(symbol);
    };
    Symbols needed = reach(own.getArrayRef(), isCopied);
    ValueToValueMapTy clones;
    std::unique_ptr<Module> piece = CloneModule(module, clones, [&](Symbol symbol) {
      return own.contains(symbol) || (needed.contains(symbol) && isCopied(symbol));
    });
    for (const GlobalValue &symbol : module.global_values()) {
      auto *clone = cast<GlobalValue>(clones[&symbol]);
      if (clone->isDeclaration() && clone->use_empty())
        clone->eraseFromParent();
      else if (lendable.contains(&symbol) && !own.contains(&symbol))
        clone->setLinkage(GlobalValue::AvailableExternallyLinkage);
    }
    return piece;
  }

  const Module &module;
  DenseMap<Symbol, Symbols> uses;
  DenseSet<Symbol> lendable; ///< Other pieces get a copy to inline or fold.
  std::vector<Symbols> pieces;
};

} // namespace

std::vector<std::string> cutIntoPieces(const Module &module) {
  unsigned size = module.getInstructionCount();
  if (size < smallestKept)
    return {};
  if (size < smallestCut)
    return {bitcodeOf(module)};
  return Cutter(module, std::min(maxPieces, std::bit_floor(size / pieceSize))).write();
}

} // namespace ompjit::lowering
