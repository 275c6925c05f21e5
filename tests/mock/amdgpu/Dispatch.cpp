#include "tests/mock/amdgpu/Dispatch.h"

#include "tests/mock/amdgpu/Statement.h"
#include "tests/mock/amdgpu/Workgroup.h"

/// A field of the kernel's descriptor.
#define FIELD(word, name) ((descriptor.word & llvm::amdhsa::name) >> llvm::amdhsa::name##_SHIFT)
#define RSRC1(name) uint32_t(FIELD(compute_pgm_rsrc1, COMPUTE_PGM_RSRC1_##name))
#define RSRC2(name) uint32_t(FIELD(compute_pgm_rsrc2, COMPUTE_PGM_RSRC2_##name))
#define ENABLES(name) FIELD(kernel_code_properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_##name)

namespace ompjit::mock::amdgpu {
namespace {

static_assert(uint64_t(sharedAperture) << 32 >= Memory::heapEnd);
constexpr uint64_t scratchBase = uint64_t(privateAperture + 1) << 32;

constexpr unsigned sharedPerUnit = 64 << 10, simdsPerUnit = 4, wavesPerSimd = 8;
constexpr unsigned registersPerSimd = 512;
/// A wave's scratch is up to 8191 granules of 1 KB.
constexpr unsigned scratchGranule = 1024 / waveLanes, maxScratchBytes = 8191 * scratchGranule;

/// HSA's `hsa_kernel_dispatch_packet_t`.
struct Packet {
  uint16_t header = 2, dimensions = 3;
  uint16_t teamSize[3], reserved = 0;
  uint32_t gridThreads[3];
  uint32_t scratchBytes, sharedBytes;
  uint64_t descriptor, arguments, reserved2 = 0, completionSignal = 0;
};

/// The start of `amd_queue_t`.
struct Queue {
  uint8_t unused[64] = {};
  uint32_t apertures[2] = {sharedAperture, privateAperture};
};

Descriptor readDescriptor(uint64_t address) {
  Descriptor descriptor;
  std::memcpy(&descriptor, memory().bytesAt(address, sizeof descriptor), sizeof descriptor);
  return descriptor;
}

uint32_t countRegisters(const Descriptor &descriptor) {
  return (RSRC1(GRANULATED_WORKITEM_VGPR_COUNT) + 1) * 8;
}

uint32_t countVectors(const Descriptor &descriptor) {
  uint32_t offset = FIELD(compute_pgm_rsrc3, COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET);
  return std::min((offset + 1) * 4, countRegisters(descriptor));
}

uint64_t stackBytesOf(const Launch &launch, const KernelMetadata &metadata) {
  return metadata.usesDynamicStack ? launch.stackLimit : launch.kernel.stackBytes;
}

/// The buffers of the runtime's services, such as `printf` and `malloc`, are null.
uint64_t hiddenArgument(std::string_view kind, const Launch &launch, uint64_t queue) {
  const std::pair<std::string_view, uint64_t> values[] = {
      {"block_count_x", launch.grid.x},
      {"block_count_y", launch.grid.y},
      {"block_count_z", launch.grid.z},
      {"group_size_x", launch.team.x},
      {"group_size_y", launch.team.y},
      {"group_size_z", launch.team.z},
      {"remainder_x", 0},
      {"remainder_y", 0},
      {"remainder_z", 0},
      {"global_offset_x", 0},
      {"global_offset_y", 0},
      {"global_offset_z", 0},
      {"grid_dims", 3},
      {"dynamic_lds_size", launch.dynamicShared},
      {"shared_base", sharedAperture},
      {"private_base", privateAperture},
      {"queue_ptr", queue},
      {"none", 0},
      {"printf_buffer", 0},
      {"hostcall_buffer", 0},
      {"heap_v1", 0},
      {"default_queue", 0},
      {"completion_action", 0},
      {"multigrid_sync_arg", 0}};
  std::optional<uint64_t> value = lookUp(values, kind);
  if (!value)
    fail(invalidImage, "unknown hidden argument '", kind, "'");
  return *value;
}

class AmdKernel final : public Kernel {
public:
  AmdKernel(const Program &program, KernelMetadata read, uint64_t address)
      : program(program), metadata(std::move(read)), address(address) {
    Descriptor descriptor = readDescriptor(address);
    name = metadata.name;
    parameterBytes = metadata.argumentBytes;
    for (const auto &[kind, slot] : metadata.arguments) {
      if (uint64_t(slot.offset) + slot.bytes > parameterBytes)
        refuse("an argument of ", name, " lies outside its segment");
      if (kind == "by_value" || kind == "global_buffer")
        parameters.push_back(slot);
      else if (!kind.starts_with("hidden_"))
        refuse("unknown kind of argument '", kind, "' in ", name);
    }
    warpWidth = waveLanes;
    isLockstep = true;
    maxThreads = metadata.maxThreads;
    registers = countRegisters(descriptor);
    sharedBytes = descriptor.group_segment_fixed_size;
    stackBytes = descriptor.private_segment_fixed_size;
  }

  void check(const Launch &launch) const override {
    if (stackBytesOf(launch, metadata) > maxScratchBytes)
      fail(invalidValue, name, " needs more than ", maxScratchBytes, " bytes of scratch a thread");
    if (!teamsPerUnit(launch.team.count(), launch.dynamicShared))
      fail(invalidValue, "a team of ", name, " does not fit a compute unit's registers and LDS");
  }

  unsigned teamsPerUnit(unsigned threads, uint64_t dynamicShared) const override {
    unsigned waves = simdsPerUnit * std::min(wavesPerSimd, registersPerSimd / registers);
    return std::min(waves * waveLanes / alignUp(std::max(threads, 1U), waveLanes),
                    sharedPerUnit / std::max<uint64_t>(sharedBytes + dynamicShared, 1));
  }

  std::shared_ptr<void> prepare(Launch &launch) override {
    return std::make_shared<Dispatch>(launch, program, metadata, address);
  }

  std::unique_ptr<Team> createTeam(Launch &launch) override {
    return std::make_unique<Workgroup>(launch, *static_cast<Dispatch *>(launch.state.get()));
  }

  std::string describe(uint32_t site) const override { return program.describe(site); }

private:
  const Program &program;
  const KernelMetadata metadata;
  const uint64_t address;
};

} // namespace

std::unique_ptr<Kernel> createKernel(const Program &program, KernelMetadata metadata,
                                     uint64_t address) {
  return std::make_unique<AmdKernel>(program, std::move(metadata), address);
}

Allocation::Allocation(uint64_t bytes)
    : address(memory().allocate(bytes)), bytes(memory().bytesAt(address, bytes), bytes) {}

Allocation::~Allocation() { memory().free(address); }

Dispatch::Dispatch(const Launch &launch, const Program &program, const KernelMetadata &metadata,
                   uint64_t descriptorAddress)
    : descriptor(readDescriptor(descriptorAddress)), program(program),
      vectorCount(countVectors(descriptor)),
      accumulatorCount(countRegisters(descriptor) - vectorCount),
      sharedBytes(descriptor.group_segment_fixed_size + launch.dynamicShared),
      scratchBytes(RSRC2(ENABLE_PRIVATE_SEGMENT)
                       ? alignUp(stackBytesOf(launch, metadata), scratchGranule)
                       : 0),
      entry(program.at(descriptorAddress + descriptor.kernel_code_entry_byte_offset -
                       program.address)),
      packet(sizeof(Packet)), queue(sizeof(Queue)),
      arguments(alignUp(std::max(metadata.argumentBytes, 1U), 16)) {
  const Dim3 &team = launch.team, &grid = launch.grid;
  new (packet.bytes.data())
      Packet{.teamSize = {uint16_t(team.x), uint16_t(team.y), uint16_t(team.z)},
             .gridThreads = {grid.x * team.x, grid.y * team.y, grid.z * team.z},
             .scratchBytes = scratchBytes,
             .sharedBytes = sharedBytes,
             .descriptor = descriptorAddress,
             .arguments = arguments.address};
  new (queue.bytes.data()) Queue;
  writeArguments(launch, metadata);
}

void Dispatch::writeArguments(const Launch &launch, const KernelMetadata &metadata) {
  std::ranges::copy(launch.parameters, arguments.bytes.begin());
  for (const auto &[fullKind, slot] : metadata.arguments)
    if (std::string_view kind = fullKind; removePrefix(kind, "hidden_")) {
      uint64_t value = hiddenArgument(kind, launch, queue.address);
      std::memcpy(&arguments.bytes[slot.offset], &value, std::min(slot.bytes, 8U));
    }
}

/// No wave is at the base, so that code which forgets to add its wave's offset faults.
uint64_t Dispatch::scratchAddress(unsigned wave) const {
  return scratchBase + uint64_t(wave + 1) * waveLanes * scratchBytes;
}

void Dispatch::initialise(Wave &wave) const {
  // This is also the entry for firmware that does not preload arguments into registers.
  wave.next = entry;
  wave.mode = {RSRC1(FLOAT_ROUND_MODE_32),
               RSRC1(FLOAT_ROUND_MODE_16_64),
               RSRC1(FLOAT_DENORM_MODE_32),
               RSRC1(FLOAT_DENORM_MODE_16_64),
               RSRC1(GFX6_GFX11_ENABLE_DX10_CLAMP),
               RSRC1(GFX6_GFX11_ENABLE_IEEE_MODE),
               0};

  unsigned index = 0;
  auto give = [&](bool isEnabled, unsigned words, uint64_t value) {
    if (isEnabled) {
      wave.write(Operand::scalar(index, words), value);
      index += words;
    }
  };
  give(ENABLES(PRIVATE_SEGMENT_BUFFER), 2, scratchBase | uint64_t(scratchBufferFlags[0]) << 32);
  give(ENABLES(PRIVATE_SEGMENT_BUFFER), 1, scratchBufferFlags[1]);
  give(ENABLES(PRIVATE_SEGMENT_BUFFER), 1, scratchBufferFlags[2]);
  give(ENABLES(DISPATCH_PTR), 2, packet.address);
  give(ENABLES(QUEUE_PTR), 2, queue.address);
  give(ENABLES(KERNARG_SEGMENT_PTR), 2, arguments.address);
  give(ENABLES(DISPATCH_ID), 2, 0);
  give(ENABLES(FLAT_SCRATCH_INIT), 2, scratchBase);
  give(ENABLES(PRIVATE_SEGMENT_SIZE), 1, scratchBytes);

  index = RSRC2(GFX6_GFX120_USER_SGPR_COUNT);
  const Launch &launch = wave.launch;
  Dim3 team = launch.grid.indexOf(wave.workgroup.number);
  give(RSRC2(ENABLE_SGPR_WORKGROUP_ID_X), 1, team.x);
  give(RSRC2(ENABLE_SGPR_WORKGROUP_ID_Y), 1, team.y);
  give(RSRC2(ENABLE_SGPR_WORKGROUP_ID_Z), 1, team.z);
  give(RSRC2(ENABLE_SGPR_WORKGROUP_INFO), 1,
       uint32_t(wave.firstThread == 0) << 31 | alignUp(launch.team.count(), waveLanes) / waveLanes);
  // On gfx942 the hardware sets FLAT_SCRATCH. On gfx90a the kernel's prologue must.
  if (program.processor == Processor::Gfx942)
    wave.setPair(flatScratch, wave.scratchAddress);
  else
    give(RSRC2(ENABLE_PRIVATE_SEGMENT), 1, wave.scratchAddress - scratchBase);

  // A thread's coordinates are packed into v0, ten bits each.
  uint32_t wanted = (uint64_t(1) << 10 * (RSRC2(ENABLE_VGPR_WORKITEM_ID) + 1)) - 1;
  Row &ids = *wave.rows({Operand::Vector});
  bool isLinear = launch.team.x == launch.team.count();
  forLanes(wave.launched, [&](unsigned lane) {
    uint32_t number = wave.firstThread + lane;
    Dim3 thread = isLinear ? Dim3{number, 0, 0} : launch.team.indexOf(number);
    ids[lane] = (thread.x | thread.y << 10 | thread.z << 20) & wanted;
  });
}

} // namespace ompjit::mock::amdgpu
