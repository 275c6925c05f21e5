// Choosing a device, and saying why one cannot be used.
#include "devices/cuda/CudaDriver.h"
#include "devices/gpu/Diagnosis.h"
#include "tests/devices/Fixture.h"

#include <fstream>

namespace ompjit::test {
namespace {

class Plugins : public testing::Test {
protected:
  ~Plugins() override { driver.reset(); }
  static Result<DeviceSet> open(const char *name) { return openDevices(name, {}); }
  static DeviceInfo chosen(const char *name) {
    DeviceSet set = *open(name);
    return set.devices[set.chosen]->info();
  }

  mock::Control &driver = mockOf("cuda");
};

TEST_F(Plugins, RefusesNamesThatMeanNoDevice) {
  for (const char *name : {"", "gpu", "cuda:", "cuda:x", "cuda:-1", "cuda:0:0", "auto:0"})
    EXPECT_ERROR(open(name), Device, concat("no device '", name, "'"), "the choices are");
  EXPECT_ERROR(open("cuda:2"), Device, "'cuda:2': cuda has 2");
  EXPECT_ERROR(open("cpu:1"), Device, "cpu has 1");
}

TEST_F(Plugins, EachRankTakesItsOwnGpu) {
  EXPECT_EQ(chosen("auto").name, "cuda:0");
  for (const char *variable : {"OMPI_COMM_WORLD_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_RANK",
                               "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"}) {
    Setting rank(variable, "3");
    EXPECT_EQ(chosen("auto").name, "cuda:1");
    EXPECT_EQ(chosen("cuda").name, "cuda:1");
    EXPECT_EQ(chosen("cuda:0").name, "cuda:0");
    EXPECT_EQ(chosen("cpu").name, "cpu");
  }
}

TEST_F(Plugins, TheLauncherInsideASlurmTaskDecides) {
  Setting outer("SLURM_LOCALID", "0"), inner("FLUX_TASK_LOCAL_ID", "1");
  EXPECT_EQ(chosen("cuda").name, "cuda:1");
}

TEST_F(Plugins, WithNoGpuAutoIsCpuAndCudaIsAnError) {
  driver.machine.devices = 0;
  EXPECT_EQ(open("auto")->warning, "");
  EXPECT_ERROR(open("cuda"), Device, "'cuda' is not available", "sees no GPU");
}

TEST_F(Plugins, ABrokenDriverIsNeverPassedOverInSilence) {
  mockOf("hip").machine.devices = 0;
  driver.fail("cuInit", 803);
  DeviceSet set = *open("auto");
  EXPECT_EQ(set.devices[0]->info().name, "cpu");
  EXPECT_NE(set.warning.find("without a reboot"), std::string::npos) << set.warning;
  mockOf("hip").reset();

  driver.fail("cuInit", 803);
  EXPECT_NE(findDevices()[2].problem.find("does not match"), std::string::npos);
}

TEST_F(Plugins, AsksOnlyForPtxThatTheDriverKnows) {
  for (auto [version, isa] : {std::pair(11000, 70U),
                              {11080, 78},
                              {12050, 85},
                              {12060, 85},
                              {12090, 88},
                              {13000, 90},
                              {13010, 91}})
    EXPECT_EQ(cuda::newestPtx(version), isa) << version;

  driver.machine.version = 11040;
  DeviceSet set = *open("cuda");
  EXPECT_EQ(set.devices[0]->info().target.isaVersion, 74U);
  EXPECT_ERROR(set.devices[0]->load({".version 7.8\n.entry k()", "k"}), Device,
               "cuda:0 cannot load the kernel k", "driver is too old", "note: ptxas fatal");
  driver.machine.version = 10020;
  EXPECT_ERROR(open("cuda"), Device, "CUDA 10.2", "11.0 or newer");
}

TEST_F(Plugins, AutoPassesOverAGpuThatIsTooOld) {
  for (auto [capability, name] : {std::pair(61, "cpu"), {70, "cuda:0"}, {120, "cuda:0"}}) {
    driver.machine.capability = capability;
    EXPECT_EQ(chosen("auto").name, name);
  }
  driver.machine.capability = 61;
  EXPECT_EQ(open("auto")->warning, "running on cpu, since cuda:0 is too old: it is sm_61");
}

TEST_F(Plugins, NamesAGpuNewerThanTheCompiler) {
  driver.machine.capability = 151;
  EXPECT_EQ(chosen("cuda").target.arch, "sm_151");
}

TEST(Diagnosis, FindsTheFirstThingThatIsWrong) {
  namespace fs = std::filesystem;
  fs::path root = concat(testing::TempDir(), "ompjit-diagnosis-", getpid());
  fs::path card = root / "sys/bus/pci/devices/0000:3b:00.0";
  auto says = [&](const char *part) {
    std::string text = gpu::diagnose("hip", root);
    return testing::AssertionResult(text.find(part) != std::string::npos) << text;
  };
  EXPECT_EQ(gpu::diagnose("hip", root), "");

  fs::create_directories(card);
  std::ofstream(card / "vendor") << "0x1002\n";
  std::ofstream(card / "class") << "0x040300\n";
  EXPECT_EQ(gpu::diagnose("hip", root), "") << "that is the card's sound";
  std::ofstream(card / "class") << "0x038000\n";
  EXPECT_EQ(gpu::diagnose("cuda", root), "");
  EXPECT_TRUE(says("AMD GPU at PCI 0000:3b:00.0, but the kernel module 'amdgpu' is not loaded"));

  fs::create_symlink("../drivers/vfio-pci", card / "driver");
  EXPECT_TRUE(says("'vfio-pci' holds it"));
  fs::remove(card / "driver");
  fs::create_symlink("../drivers/amdgpu", card / "driver");
  EXPECT_TRUE(says("/dev/kfd is missing"));

  fs::create_directories(root / "dev");
  std::ofstream(root / "dev/kfd").flush();
  Setting hidden("HIP_VISIBLE_DEVICES", "-1");
  EXPECT_TRUE(says("HIP_VISIBLE_DEVICES is '-1'"));
  fs::remove_all(root);
}

} // namespace
} // namespace ompjit::test
