#include "tests/mock/core/Counts.h"

#include "tests/mock/core/Launch.h"

#include <fstream>

namespace ompjit::mock {
namespace {

struct Line {
  uint64_t serial;
  std::string name;
  Dim3 grid, team;
  uint64_t launches = 0;
  Counts sum;
};

std::vector<Line> &lines() {
  static auto *all = new std::vector<Line>; // An exit handler writes them.
  return *all;
}

constexpr std::pair<const char *, uint64_t Counts::*> columns[] = {
    {"instructions", &Counts::instructions},      {"sectors_read", &Counts::sectorsRead},
    {"sectors_written", &Counts::sectorsWritten}, {"barriers", &Counts::barriers},
    {"global_atomics", &Counts::globalAtomics},   {"shared_atomics", &Counts::sharedAtomics}};

} // namespace

void recordCounts(const Launch &launch) {
  if (!settings.counts)
    return;
  const Kernel &kernel = launch.kernel;
  auto line = std::ranges::find_if(lines(), [&](const Line &known) {
    return known.serial == kernel.serial && known.grid == launch.grid && known.team == launch.team;
  });
  if (line == lines().end())
    line = lines().insert(line, {kernel.serial, kernel.name, launch.grid, launch.team});
  ++line->launches;
  for (auto [heading, count] : columns)
    line->sum.*count += launch.counts.*count;
}

void writeCounts() {
  if (lines().empty()) // The other vendor's driver may have written the file.
    return;
  std::ofstream file(settings.counts);
  file << "kernel\tlaunches\tgrid\tblock";
  for (auto [heading, count] : columns)
    file << '\t' << heading;
  for (const Line &line : lines()) {
    file << concat('\n', line.name, '\t', line.launches, '\t', line.grid.str(), '\t',
                   line.team.str());
    for (auto [heading, count] : columns)
      file << '\t' << line.sum.*count;
  }
  file << '\n';
}

} // namespace ompjit::mock
