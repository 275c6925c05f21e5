#include "engine/offload/Section.h"

#include "abi/Descriptor.h"

#include <algorithm>

namespace ompjit::engine {
namespace {

/// Indices `first`, `first + step` and so on.
struct Indices {
  int64_t first, count, step = 1;
};

Indices indicesOf(const Bound &bound, const uint64_t *values, int64_t step) {
  int64_t lower = bound.lower.get(values);
  if (!bound.upper)
    return {lower, bound.extent->get(values), step};
  // This is how Flang maps an assumed-size array that no clause names.
  if (bound.extent && bound.extent->get(values) == 0)
    return {lower, 0};
  int64_t distance = static_cast<int64_t>(uint64_t(bound.upper->get(values)) - uint64_t(lower));
  if (step == 1)
    return {lower, distance + (distance < INT64_MAX)};
  return {lower, distance && (distance < 0) != (step < 0) ? 0 : distance / step + 1, step};
}

/// A `stride` in elements is the section's step, unless it restates the dimension's own.
int64_t stepOf(const Bound &bound, const uint64_t *values, int64_t ownStride) {
  int64_t stride = bound.stride.get(values);
  return bound.inBytes || stride == 0 || stride == ownStride ? 1 : stride;
}

/// Leaves out what lies outside an array, so that no copy reaches its neighbours.
Indices within(Indices indices, int64_t extent) {
  if (indices.step != 1 || extent < 0 || indices.count <= 0)
    return indices;
  int64_t first = std::clamp<int64_t>(indices.first, 0, extent);
  return {first, std::min(indices.count - (first - indices.first), extent - first)};
}

/// Gathers a section's dimensions, in any order and with strides of either sign.
class Shaper {
public:
  Shaper(Section &section, char *origin, uint64_t elementSize) : section(section) {
    section.begin = origin;
    section.size = section.run = section.elementSize = elementSize;
  }

  void add(Indices indices, int64_t pitch) {
    move(uint64_t(indices.first) * uint64_t(pitch));
    isEmpty |= indices.count <= 0;
    if (indices.count <= 1 || pitch == 0)
      return;
    int64_t step = 0, reach = 0;
    overflows |= __builtin_mul_overflow(indices.step, pitch, &step) || step == INT64_MIN ||
                 __builtin_mul_overflow(indices.count - 1, std::abs(step), &reach) ||
                 __builtin_add_overflow(section.size, reach, &section.size);
    if (step < 0)
      move(-uint64_t(reach));
    if (!overflows && !extendRun({indices.count, std::abs(step)}))
      section.strides.push_back({indices.count, std::abs(step)});
  }

  ~Shaper() {
    if (isEmpty || overflows) {
      section.size = section.run = isEmpty ? 0 : UINT64_MAX;
      section.strides.clear();
    } else if (!section.strides.empty()) {
      std::ranges::sort(section.strides, {}, &devices::Stride::bytes);
      while (!section.strides.empty() && extendRun(section.strides.front()))
        section.strides.erase(section.strides.begin());
    }
  }

private:
  void move(uint64_t bytes) {
    section.begin = reinterpret_cast<char *>(uintptr_t(section.begin) + bytes);
  }

  bool extendRun(devices::Stride stride) {
    if (uint64_t(stride.bytes) > section.run)
      return false;
    section.run += (stride.count - 1) * stride.bytes;
    return true;
  }

  Section &section;
  bool isEmpty = false, overflows = false;
};

void shapeArray(const Map &map, const uint64_t *values, Extent extent, Section &section) {
  Shaper shaper(section, section.base, map.elementSize);
  uint64_t elements = 1, pitch = map.elementSize;
  for (const Bound &bound : map.bounds) {
    if (bound.inBytes)
      pitch = bound.stride.get(values);
    Indices indices = indicesOf(bound, values, stepOf(bound, values, int64_t(elements)));
    int64_t last = indices.first + std::max<int64_t>(indices.count - 1, 0) * indices.step;
    int64_t length =
        std::max({indices.first + 1, last + 1, bound.extent ? bound.extent->get(values) : 0});
    if (extent == Extent::Whole && indices.count > 0) {
      int64_t first = std::min({int64_t{0}, indices.first, last});
      indices = {first, length - first};
    }
    shaper.add(indices, int64_t(pitch));
    elements *= length;
    pitch *= length;
  }
}

void shapeDescriptor(const Map &map, const uint64_t *values, Extent extent, Section &section) {
  const auto &descriptor = *reinterpret_cast<abi::DescriptorHeader *>(map.address.address(values));
  std::span dimensions(descriptor.dimensions(), descriptor.rank);
  size_t bounds = extent == Extent::Whole ? 0 : map.bounds.size(), index = 0;
  // All of a contiguous array is by far the most common section.
  uint64_t bytes = descriptor.elementBytes;
  if (!bounds && std::ranges::all_of(dimensions, [&](const auto &dimension) {
        return uint64_t(dimension.stride) == bytes && dimension.extent > 0 &&
               !__builtin_mul_overflow(bytes, dimension.extent, &bytes);
      })) {
    section.elementSize = descriptor.elementBytes;
    section.size = section.run = bytes;
    return;
  }

  Shaper shaper(section, descriptor.base, descriptor.elementBytes);
  for (const auto &dimension : dimensions) {
    Indices indices{0, dimension.extent};
    if (index < bounds) {
      const Bound &bound = map.bounds[index++];
      indices = within(indicesOf(bound, values, stepOf(bound, values, 1)), dimension.extent);
    }
    shaper.add(indices, dimension.stride);
  }
}

void shapeMemref(const Map &map, const uint64_t *values, Extent extent, Section &section) {
  const auto *words = reinterpret_cast<const int64_t *>(map.address.address(values));
  const int64_t *sizes = words + 3, *strides = sizes + map.rank;
  auto element = static_cast<int64_t>(map.elementSize);
  Shaper shaper(section, section.base + words[2] * element, element);
  size_t rank = map.rank, bounds = extent == Extent::Whole ? 0 : map.bounds.size();

  if (bounds == 1 && rank > 1) {
    int64_t elements = 1;
    size_t dimension = rank;
    while (dimension > 0 && (strides[dimension - 1] == elements || sizes[dimension - 1] == 1))
      elements *= sizes[--dimension];
    if (dimension == 0)
      return shaper.add(
          within(indicesOf(map.bounds[0], values, stepOf(map.bounds[0], values, 1)), elements),
          element);
  }

  auto boundOf = [&](size_t dimension, bool innermostFirst) -> const Bound & {
    return map.bounds[innermostFirst ? rank - 1 - dimension : dimension];
  };
  // How well the bounds agree with the sizes: -1 if one does not fit, else the extents that match.
  auto agreement = [&](bool innermostFirst) {
    int matches = 0;
    for (size_t dimension = 0; dimension < rank; ++dimension) {
      const Bound &bound = boundOf(dimension, innermostFirst);
      Indices indices = indicesOf(bound, values, 1);
      if (indices.first + indices.count > sizes[dimension])
        return -1;
      matches += bound.extent && bound.extent->get(values) == sizes[dimension];
    }
    return matches;
  };
  bool innermostFirst = bounds != rank || rank < 2 || agreement(true) >= agreement(false);
  for (size_t dimension = rank; dimension-- > 0;) {
    Indices indices{0, sizes[dimension]};
    if (bounds == rank) {
      const Bound &bound = boundOf(dimension, innermostFirst);
      indices = within(indicesOf(bound, values, stepOf(bound, values, strides[dimension])),
                       sizes[dimension]);
    }
    shaper.add(indices, strides[dimension] * element);
  }
}

} // namespace

void findSection(const Map &map, const uint64_t *values, Extent extent, Section &section) {
  section.strides.clear();
  section.begin = section.base = baseOf(map, values);
  if (!section.base)
    section.size = section.run = 0;
  else if (map.form == Map::Descriptor)
    shapeDescriptor(map, values, extent, section);
  else if (map.form == Map::Memref)
    shapeMemref(map, values, extent, section);
  else
    shapeArray(map, values, extent, section);
}

} // namespace ompjit::engine
