#include "abi/Image.h"
#include "abi/Program.h"
#include "engine/cache/Serial.h"

using namespace ompjit;
using engine::Decoder;
using engine::encodeAll;

namespace {

/// What can be decoded must come back the same after it is encoded.
template <typename T>
void roundTrip(std::string_view bytes) {
  std::optional<T> value = Decoder::decode<T>(bytes);
  if (!value)
    return;
  std::string encoded = encodeAll(*value);
  std::optional<T> again = Decoder::decode<T>(encoded);
  if (!again || encodeAll(*again) != encoded)
    std::abort();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  roundTrip<Program>({data, size});
  roundTrip<Image>({data, size});
  return 0;
}
