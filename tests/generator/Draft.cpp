#include "tests/generator/Draft.h"

#include <cassert>

namespace ompjit::generator {
namespace {

std::string randomOperand(Draft &draft) {
  return draft.pick({"src(i)", "src(i)", "src(i)", "src(i - 1)", "src(i + lag)",
                     "src($total + 1 - i)", "src(1 + mod(src(i), $total))", "iand(i, 1023)",
                     "src(lag)", "src(max(i - 2, 1))"});
}

std::string randomValue(Draft &draft) {
  std::string a = randomOperand(draft), b = randomOperand(draft);
  return draft.pick({a, a, concat("ieor(", a, ", ", b, ")"), concat("max(", a, ", ", b, ")"),
                     concat("iand(3*", a, " + ", b, ", 1023)"), concat("abs(", a, " - ", b, ")"),
                     concat("mod(", a, "*lag + 5, 1021)"), concat("mixed(", a, ")")});
}

std::string randomTest(Draft &draft) {
  std::string a = randomOperand(draft);
  return draft.pick({a + " > 300", a + " < 900", concat("iand(", a, ", 3) /= 0"),
                     concat("btest(", a, ", 2)"), "mod(i, 5) /= 2", "lag < 7"});
}

/// Removes the parenthesised text that `text` starts with, and returns what was inside.
std::string_view takeArgument(std::string_view &text) {
  assert(text.starts_with('('));
  size_t end = 1;
  for (int depth = 1; depth > 0; ++end)
    depth += (text[end] == '(') - (text[end] == ')');
  std::string_view argument = text.substr(1, end - 2);
  text.remove_prefix(end);
  return argument;
}

} // namespace

Variable &Draft::declare(Variable variable) {
  std::string placeholder = variable.name;
  variable.name += std::to_string(variables.size());
  variable.shape = expand(variable.shape);
  bindings[placeholder] = variable.name;
  return variables.emplace_back(std::move(variable));
}

void Draft::scratch(std::initializer_list<const char *> names) {
  for (const char *name : names)
    declare({name});
}

void Draft::output(const std::string &name, const char *type) {
  declare({name, Sharing::Compared, type});
}

void Draft::compareAfter(const std::string &expression, const char *type) {
  output("kept", type);
  add(after, "$kept(1) = " + expression);
}

std::string Draft::expand(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    bool isPlaceholder = text.starts_with('$') && !result.ends_with('!');
    if (!isPlaceholder) {
      result += text.front();
      text.remove_prefix(1);
      continue;
    }
    std::string name(text.substr(1, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 1) - 1));
    text.remove_prefix(1 + name.size());
    std::string meaning = name == "value"  ? expand(randomValue(*this))
                          : name == "test" ? expand(randomTest(*this))
                                           : bindings.at(name);
    std::string argument = meaning.find('#') == std::string::npos ? "" : expand(takeArgument(text));
    for (char letter : meaning)
      result += letter == '#' ? argument : std::string(1, letter);
  }
  return result;
}

} // namespace ompjit::generator
