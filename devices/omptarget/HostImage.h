// Images for libomptarget's x86-64 device, which the system's loader links.
#pragma once

#include "devices/Device.h"

namespace ompjit::devices::omptarget {

/// The image's bytes, with each undefined symbol bound to the address that it has on `cpu`. It also
/// finds the faults at which libomptarget would abort.
Result<std::string> prepareHostImage(const Image &image, const ObjectLoader &loader);

} // namespace ompjit::devices::omptarget
