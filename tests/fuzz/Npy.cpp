#include "tools/common/Npy.h"

#include "tools/common/Values.h"

#include <sstream>

using namespace ompjit;

/// What can be read must come back the same after it is written.
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  std::istringstream input({data, size});
  Result<Array> array = tools::readNpy(input, "input");
  if (!array)
    return 0;
  std::stringstream written;
  tools::writeNpy(*array, written);
  Result<Array> again = tools::readNpy(written, "written");
  if (!again || tools::formatValue(*again) != tools::formatValue(*array))
    std::abort();
  return 0;
}
