#include "tools/bench/Runner.h"

#include "ompjit/Engine.h"
#include "support/TemporaryFolder.h"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <set>
#include <unistd.h>

namespace fs = std::filesystem;

namespace ompjit::tools::bench {
namespace {

struct Benchmark {
  std::string group;
  std::vector<std::string> sources;
  /// The same kernels for a peer, by the extension that it reads.
  std::map<std::string, std::vector<std::string>> peerSources;
  bool takesSize = false;
};

std::vector<Benchmark> listSuite(const fs::path &suite) {
  auto fortran = [&](const std::string &name) {
    return std::vector<std::string>{suite / "suite/harness.f90", suite / "suite" / (name + ".f90")};
  };
  std::vector<std::string> first{suite / "first/kernels.f90", suite / "first/driver.f90"};
  std::vector<Benchmark> all{{"first", first, {{"", first}, {".cu", {suite / "peers/first.cu"}}}}};
  auto addWithCuda = [&](const char *group, const std::string &name) {
    all.push_back({group,
                   fortran(name),
                   {{"", fortran(name)}, {".cu", {suite / "peers" / (name + ".cu")}}},
                   true});
  };
  for (const char *name : {"streams", "grids", "products"})
    addWithCuda("tuned", name);
  Benchmark memrefs{"memref", fortran("memrefs"), {}, true};
  memrefs.sources.push_back(suite / "suite/memrefs.mlir");
  all.push_back(memrefs);
  addWithCuda("applications", "applications");
  for (const char *group : {"idioms", "unseen"})
    all.push_back({group, fortran(group), {{"", fortran(group)}}, true});
  return all;
}

class Runner {
public:
  Runner(const Request &request, DeviceDescription device, fs::path scratch)
      : request(request), device(std::move(device)), scratch(std::move(scratch)) {
    const char *threads = getenv("OMP_NUM_THREADS");
    results = {.device = this->device.name + ": " + this->device.model,
               .version = version(),
               .threads = threads ? threads : std::to_string(this->device.computeUnits)};
  }

  Status measureCeilings(const fs::path &suite) {
    Result<Command> command = prepareCeilings(device, suite, scratch);
    Result<std::string> output = command ? capture(*command, scratch) : command.error();
    if (!output)
      return note("the ceilings", output.error());
    for (const Sample &sample : parseSamples(*output)) {
      Ceilings &most = results.ceilings;
      most.bytesPerSecond = std::max(most.bytesPerSecond, sample.bytes / sample.microseconds * 1e6);
      most.operationsPerSecond =
          std::max(most.operationsPerSecond, sample.operations / sample.microseconds * 1e6);
    }
    return {};
  }

  Status findPeers() {
    for (Route &route : peersFor(device)) {
      if (Status status = route.checkDevice ? route.checkDevice(route, scratch) : Status())
        routes.push_back(std::move(route));
      else
        OMPJIT_TRY(note(route.name, status.error()));
    }
    return {};
  }

  Status run(const Benchmark &benchmark) {
    OMPJIT_ASSIGN(own, throughOmpjit(ownRoute, device.name).prepare(benchmark.sources, scratch));
    std::vector<Peer> peers;
    for (const Route &peer : routes) {
      auto sources = benchmark.peerSources.find(peer.extension);
      if (sources == benchmark.peerSources.end())
        continue;
      Result<Command> command = peer.prepare(sources->second, scratch);
      if (command)
        peers.push_back({peer.name, *command});
      else
        OMPJIT_TRY(note(peer.name, command.error()));
    }
    for (const std::string &size : benchmark.takesSize ? request.sizes : Command{"fixed"}) {
      OMPJIT_ASSIGN(rows, measure(benchmark, size, own, peers));
      results.rows.insert(results.rows.end(), rows.begin(), rows.end());
      // A program that lacks the kernel lacks it at every size.
      if (rows.empty())
        break;
    }
    return {};
  }

  Results results;

private:
  struct Peer {
    std::string name;
    Command command;
    bool isFragile = false; ///< It has failed, so each kernel now gets a process of its own.
    std::set<std::string> failedKernels;
  };

  Status note(const std::string &route, const Error &error) {
    if (error.kind == ErrorKind::Stopped)
      return error;
    std::string said =
        error.notes.empty() ? "" : error.notes[0].substr(0, error.notes[0].find('\n'));
    std::string text = route + " (" + (said.empty() ? error.cause : said) + ")";
    if (std::ranges::find(results.notes, text) == results.notes.end())
      results.notes.push_back(text);
    return {};
  }

  /// A program that prints no times of its own is timed as a whole, and its output is its checksum.
  Result<std::vector<Sample>> sample(Command command, const Benchmark &benchmark,
                                     const std::string &size, const std::string &kernel) {
    if (benchmark.takesSize)
      command.insert(command.end(), {size, kernel});
    auto began = std::chrono::steady_clock::now();
    OMPJIT_ASSIGN(output, capture(command, scratch));
    std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - began;
    std::vector<Sample> samples = parseSamples(output);
    if (samples.empty() && !request.files.empty()) {
      std::erase(output, ' ');
      samples.push_back(
          {"process", took.count(), double(uint32_t(std::hash<std::string>()(output)))});
    }
    std::erase_if(samples,
                  [&](const Sample &one) { return !kernel.empty() && one.kernel != kernel; });
    return samples;
  }

  /// What the peer gives for the kernels of `rows`. Its failures become notes.
  Result<std::vector<Sample>> samplePeer(Peer &peer, const Benchmark &benchmark,
                                         const std::string &size, const std::vector<Row> &rows) {
    std::vector<Sample> samples;
    if (!peer.isFragile) {
      Result<std::vector<Sample>> all = sample(peer.command, benchmark, size, request.kernel);
      if (all)
        return all;
      OMPJIT_TRY(note(peer.name, all.error()));
      peer.isFragile = benchmark.takesSize && request.kernel.empty();
    }
    for (const Row &row : rows) {
      const std::string &kernel = row.own.kernel;
      if (!peer.isFragile || peer.failedKernels.contains(kernel))
        continue;
      if (Result<std::vector<Sample>> one = sample(peer.command, benchmark, size, kernel))
        samples.insert(samples.end(), one->begin(), one->end());
      else if (one.error().kind == ErrorKind::Stopped)
        return one;
      else
        peer.failedKernels.insert(kernel);
    }
    return samples;
  }

  Result<std::vector<Row>> measure(const Benchmark &benchmark, const std::string &size,
                                   const Command &own, std::vector<Peer> &peers) {
    if (isatty(STDERR_FILENO))
      std::cerr << "timing " << fs::path(benchmark.sources.back()).filename().string() << ", "
                << size << '\n';
    std::vector<Row> rows;
    auto rowOf = [&](const Sample &one) {
      return std::ranges::find(rows, one.kernel, [](const Row &row) { return row.own.kernel; });
    };
    auto keepBest = [](Sample &best, const Sample &one) {
      best = best.kernel.empty() || one.microseconds < best.microseconds ? one : best;
    };
    // The routes take turns, so that a busy spell of the machine does not fall on one of them.
    for (unsigned round = 0; round < request.rounds; ++round) {
      OMPJIT_ASSIGN(samples, sample(own, benchmark, size, request.kernel));
      for (const Sample &one : samples)
        keepBest(rowOf(one) == rows.end() ? rows.emplace_back(Row{benchmark.group, size}).own
                                          : rowOf(one)->own,
                 one);
      for (Peer &peer : peers) {
        OMPJIT_ASSIGN(theirs, samplePeer(peer, benchmark, size, rows));
        for (const Sample &one : theirs)
          if (auto row = rowOf(one); row != rows.end())
            keepBest(row->peers[peer.name], one);
        if (!theirs.empty() && std::ranges::find(results.peers, peer.name) == results.peers.end())
          results.peers.push_back(peer.name);
      }
    }

    // A kernel's memref form has the peers of its Fortran form.
    for (const Row &earlier : results.rows)
      if (auto row = rowOf(earlier.own);
          row != rows.end() && earlier.size == size && row->peers.empty())
        row->peers = earlier.peers;

    // Unoptimised code checks what no other compiler has.
    auto isUnchecked = [](const Row &row) {
      return row.peers.size() == row.peers.count("omptarget");
    };
    if (std::ranges::any_of(rows, isUnchecked)) {
      OMPJIT_ASSIGN(plain, throughOmpjit("", "cpu", {"-O0"}).prepare(benchmark.sources, scratch));
      OMPJIT_ASSIGN(references, sample(plain, benchmark, size, request.kernel));
      for (const Sample &one : references)
        if (auto row = rowOf(one); row != rows.end())
          row->reference = one.checksum;
    }
    return rows;
  }

  const Request &request;
  DeviceDescription device;
  fs::path scratch;
  std::vector<Route> routes; ///< Of the peers.
};

/// Fortran peers can compile a user's program only if all of it is Fortran.
Benchmark usersProgram(const std::vector<std::string> &files) {
  Benchmark benchmark{.group = fs::path(files.back()).filename()};
  for (const std::string &file : files)
    benchmark.sources.push_back(fs::absolute(file));
  if (std::ranges::all_of(files, [](const fs::path &file) {
        std::string extension = file.extension();
        return extension != ".fir" && (extension.starts_with(".f") || extension.starts_with(".F"));
      }))
    benchmark.peerSources[""] = benchmark.sources;
  return benchmark;
}

} // namespace

Result<Results> runBenchmarks(const Request &request) {
  OMPJIT_ASSIGN(engine, Engine::create({.device = request.device}));
  OMPJIT_ASSIGN(scratch, TemporaryFolder::create());
  Runner runner(request, engine.device(), scratch.path);
  if (request.peers)
    OMPJIT_TRY(runner.findPeers());

  fs::path suite = suiteDirectory();
  for (const Benchmark &benchmark :
       request.files.empty() ? listSuite(suite) : std::vector{usersProgram(request.files)})
    if (request.groups.empty() || std::ranges::count(request.groups, benchmark.group))
      OMPJIT_TRY(runner.run(benchmark));
  if (runner.results.rows.empty())
    return Error{ErrorKind::Input, "no kernel matches the request"};
  if (request.peers &&
      std::ranges::any_of(runner.results.rows, [](const Row &row) { return row.own.bytes > 0; }))
    OMPJIT_TRY(runner.measureCeilings(suite));
  return std::move(runner.results);
}

} // namespace ompjit::tools::bench
