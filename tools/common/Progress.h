#pragma once

#include <functional>
#include <string_view>

namespace ompjit::tools {

/// An `EngineOptions::progress` that shows one line on standard error while a compilation is
/// taking long. Empty unless that is a terminal.
std::function<void(std::string_view)> progressLine();

} // namespace ompjit::tools
