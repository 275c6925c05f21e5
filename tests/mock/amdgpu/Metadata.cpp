#include "tests/mock/amdgpu/Metadata.h"

#include "llvm/BinaryFormat/MsgPackDocument.h"

namespace ompjit::mock::amdgpu {
namespace {

using llvm::msgpack::DocNode;
using llvm::msgpack::Type;

bool has(DocNode &map, const char *key) {
  return map.isMap() && map.getMap().find(key) != map.getMap().end();
}

DocNode &field(DocNode &map, const char *key, Type type) {
  if (!has(map, key) || map.getMap()[key].getKind() != type)
    fail(invalidImage, "the code object's metadata has no valid '", key, "'");
  return map.getMap()[key];
}

uint32_t number(DocNode &map, const char *key) { return field(map, key, Type::UInt).getUInt(); }

std::string text(DocNode &map, const char *key) {
  return field(map, key, Type::String).getString().str();
}

} // namespace

std::vector<KernelMetadata> readMetadata(std::string_view note) {
  llvm::msgpack::Document document;
  if (!document.readFromBlob(note, /*Multi=*/false))
    fail(invalidImage, "the code object's metadata is not MessagePack");
  std::vector<KernelMetadata> kernels;
  for (DocNode &node : field(document.getRoot(), "amdhsa.kernels", Type::Array).getArray()) {
    KernelMetadata &kernel = kernels.emplace_back();
    kernel.name = text(node, ".name");
    kernel.descriptorSymbol = text(node, ".symbol");
    kernel.argumentBytes = number(node, ".kernarg_segment_size");
    kernel.maxThreads = number(node, ".max_flat_workgroup_size");
    if (has(node, ".uses_dynamic_stack"))
      kernel.usesDynamicStack = field(node, ".uses_dynamic_stack", Type::Boolean).getBool();
    if (has(node, ".args"))
      for (DocNode &argument : field(node, ".args", Type::Array).getArray())
        kernel.arguments.push_back({text(argument, ".value_kind"),
                                    {number(argument, ".offset"), number(argument, ".size")}});
  }
  return kernels;
}

} // namespace ompjit::mock::amdgpu
