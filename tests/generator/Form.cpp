#include "tests/generator/Form.h"

#include "support/Try.h"

#include <algorithm>

namespace ompjit::generator {

bool Directive::has(std::string_view construct) const {
  return concat(" ", name, " ").find(concat(" ", construct, " ")) != std::string::npos;
}

bool Form::has(std::string_view construct) const {
  return inner.has(construct) ||
         std::ranges::any_of(outer, [&](const Directive &each) { return each.has(construct); });
}

bool Form::opens(std::string_view construct) const {
  return std::ranges::any_of(outer, [&](const Directive &each) {
    return !each.isLoop() && each.name.ends_with(construct);
  });
}

std::span<const Form> allForms() {
  static const std::vector<Form> forms = {
      {{{"target teams distribute parallel do"}}},
      {{{"target teams distribute parallel do"}}},
      {{{"target teams distribute parallel do"}}},
      {{{"target teams distribute parallel do simd"}}},
      {{{"target teams distribute"}}},
      {{{"target teams distribute simd"}}},
      {{{"target teams loop"}}},
      {{{"target teams"}, {"distribute"}}},
      {{{"target teams"}, {"distribute parallel do"}}},
      {{{"target"}, {"teams distribute parallel do"}}},
      {{{"target teams distribute"}}, {"parallel do"}},
      {{{"target teams distribute parallel do"}}, {"simd"}},
      {{{"target parallel do"}}},
      {{{"target parallel do"}}},
      {{{"target parallel do simd"}}},
      {{{"target parallel loop"}}},
      {{{"target parallel"}, {"do"}}},
      {{{"target"}, {"parallel do"}}},
      {{{"target"}, {"parallel"}, {"do"}}},
      {{{"target"}}},
      {{{"target simd"}}},
      {{{"target"}, {"simd"}}},
      {{{"parallel do"}}},
      {{{"parallel do"}}},
      {{{"parallel do"}}},
      {{{"parallel do simd"}}},
      {{{"parallel do"}}, {"simd"}},
      {{{"parallel"}, {"do"}}},
  };
  return forms;
}

} // namespace ompjit::generator
