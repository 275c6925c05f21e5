// The constant description of an offloading construct, and how host code calls the engine.
//
// Host code passes the engine a site's index and an array of 8-byte *values*: whatever is known
// only at run time. The site says what each of them means. Everything here is an aggregate of
// numbers, strings, vectors and optionals, since programs are cached.
#pragma once

#include "abi/MapFlags.h"
#include "ompjit/Error.h"

#include <cstdint>
#include <string_view>

namespace ompjit {

/// A number or an address that a site needs.
struct Operand {
  enum Kind : uint8_t {
    Constant, ///< `number` itself.
    Value,    ///< `values[number]`.
    Inline,   ///< `&values[number]`: host code copied an object there.
  };
  Kind kind = Constant;
  int64_t number = 0;

  int64_t get(const uint64_t *values) const {
    if (kind == Value)
      return static_cast<int64_t>(values[number]);
    return kind == Constant ? number : reinterpret_cast<int64_t>(values + number);
  }
  char *address(const uint64_t *values) const { return reinterpret_cast<char *>(get(values)); }

  bool operator==(const Operand &) const = default;
};

/// One dimension of an array section, counted from zero.
struct Bound {
  Operand lower;
  std::optional<Operand> upper;  ///< Inclusive. If absent, `extent` elements are meant.
  std::optional<Operand> extent; ///< Otherwise, of the whole dimension.
  Operand stride{Operand::Constant, 1};
  bool inBytes = false; ///< `stride` is the distance between neighbours, not the section's step.

  bool operator==(const Bound &) const = default;
};

/// One list item of a construct or mapper.
struct Map {
  /// What lies at `address`.
  enum Form : uint8_t {
    Direct,     ///< The data.
    Pointer,    ///< A pointer to it.
    Descriptor, ///< Its Fortran descriptor, which gives the element size and the strides.
    Memref,     ///< Its memref descriptor, of `rank` dimensions.
  };
  enum Use : uint8_t {
    Mapped,  ///< It is in the device data environment.
    Private, ///< The kernel gets storage of its own, filled from the host's if `To` is set.
    Lookup,  ///< Its device address is wanted if it has one, else its address as it stands.
    Global,  ///< A kernel reaches it by name, so it must be present.
    /// A scalar that the league only reduces into. If it is not present it gets a buffer of the
    /// engine's, to which the kernel itself gives the host's value.
    Accumulator,
    Unused, ///< The kernel may see its address, but never what lies there.
  };
  using enum mapping::Flag;

  /// A default mapper's item is called this, then "%" and the component: it does not know the
  /// variable, nor how deep in it the record lies.
  static constexpr std::string_view anyPath = "%...";

  std::string name;
  Form form = Direct;
  Use use = Mapped;
  uint32_t flags = 0;
  Operand address;
  uint64_t elementSize = 0; ///< Of the whole object, if it is `Direct` or `Pointer` with no bounds.
  uint32_t rank = 0;
  std::vector<Bound> bounds; ///< Innermost first. None for all of it.
  bool attach = false;       ///< The pointer at `address` is attached, if it is itself present.
  bool written = true;       ///< The kernel may write it.
  /// If not 0, the flags before this implicit map was spared the copies that the kernel does not
  /// need. They hold after all if it overlaps another map, through which the kernel may reach it.
  uint32_t flagsIfAliased = 0;
  /// If not 0, only the part is mapped that spans its members: this many maps just before it.
  uint32_t partialMembers = 0;
  std::optional<uint32_t> mapper; ///< The site that maps each element...
  Operand mapperFunction;         ///< ...and the `SiteFunction` that gives that site's values.
};

/// Where one of a kernel's slots comes from.
struct Parameter {
  enum Source : uint8_t {
    Value,        ///< `operand`.
    Word,         ///< The word at `index` of the object at `operand`, or 0 if that is null.
    Address,      ///< Where the data of `maps[index]` starts on the device.
    HasBuffer,    ///< 1 if the accumulator `maps[index]` is in a buffer, else 0.
    Initial,      ///< Its value on the host.
    BoundsDiffer, ///< 1 if one of `GridClauses::boundSources` was on the device already, else 0.
  };
  Source source = Value;
  Operand operand;
  uint32_t index = 0;
  std::string variable; ///< The one that it belongs to, if that is known.
  bool isShape = false; ///< An extent, stride or loop bound.
};

struct LoopBounds {
  Operand lower, upper, step;
  bool inclusive = false;
};

/// What the host knows of the grid that a kernel wants.
struct GridClauses {
  std::optional<Operand> numTeams, teamsIf;
  std::vector<Operand> threadLimits;
  std::vector<Operand> numThreads;   ///< Of those parallel regions for which it is known.
  bool defaultThreads = false;       ///< Some parallel region is not among them.
  std::optional<Operand> parallelIf; ///< Of the only parallel region.
  std::vector<LoopBounds> loop;      ///< The nest that the grid shares; empty if it is not known.
  /// The addresses of mapped data that the host read for `loop`. If any is present before the
  /// construct, the device may hold other values, and `loop` says nothing.
  std::vector<Operand> boundSources;
  bool distSchedule = false; ///< A clause says which iterations of some loop go to one team.
  bool onlyOnHost = false;   ///< Its `if` is always false, as for a parallel region of the host.
};

struct Site {
  enum Kind : uint8_t {
    Target,
    Data,
    Enter,
    Exit,
    Update,
    Mapper,
    /// The declare-target variables. Maps that are not `written` are constants that describe types,
    /// and may point to one another; those that are `Private` are reached in no other way.
    Globals,
  };

  Kind kind = Target;
  SourceLocation location;
  uint32_t valueCount = 0;
  std::optional<Operand> device, condition;
  std::vector<Map> maps;
  bool unifiedMemory = false; ///< The program requires `unified_shared_memory`.

  /// For `Data`: the device addresses of the last maps are written to these values.
  uint32_t firstResult = 0, resultCount = 0;
  /// For `Mapper`: it copies all of its type, so `maps` lists only what lies behind pointers.
  bool copiesWhole = false;

  // For `Target`:
  uint32_t kernel = 0;
  std::vector<Parameter> parameters; ///< One for each of the kernel's own slots.
  GridClauses grid;
  bool nowait = false;
  bool flat = false;        ///< The kernel reaches memory only within the maps that it is passed.
  bool rawPointers = false; ///< It may reach memory that the engine does not own.
};

/// Host code that fills in the values of a `Mapper` site for one element, or of the `Globals` site.
using SiteFunction = void (*)(uint64_t *values, void *element);

} // namespace ompjit
