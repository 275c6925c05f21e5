#include "lowering/support/Remarks.h"

#include <algorithm>
#include <utility>

namespace ompjit::lowering {
namespace {

thread_local Remarks *current = nullptr;

auto isMissedAt(const SourceLocation &place) {
  return [text = place.str()](const Remark &remark) {
    return remark.kind == Remark::Missed && remark.location.str() == text;
  };
}

} // namespace

Remarks::Remarks() : outer(std::exchange(current, this)) {}
Remarks::~Remarks() { current = outer; }

bool Remarks::areWanted() { return current != nullptr; }

void Remarks::done(SourceLocation place, const llvm::Twine &text) {
  if (current && place.line)
    current->gathered.push_back({std::move(place), Remark::Done, text.str()});
}

void Remarks::missed(SourceLocation place, const llvm::Twine &text, SourceLocation blame) {
  if (current && place.line)
    current->gathered.push_back({std::move(place), Remark::Missed, text.str(), std::move(blame)});
}

bool Remarks::hasMissed(const SourceLocation &place) {
  return current && std::ranges::any_of(current->gathered, isMissedAt(place));
}

void Remarks::withdraw(const SourceLocation &place) {
  if (current)
    std::erase_if(current->gathered, isMissedAt(place));
}

void Remarks::noteVariable(const SourceLocation &place, llvm::StringRef name) {
  if (current && place.line)
    current->variables[place.str()] = name;
}

std::string Remarks::variableAt(const SourceLocation &place) {
  return current ? current->variables.lookup(place.str()) : "";
}

} // namespace ompjit::lowering
