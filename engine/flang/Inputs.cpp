// The order of search is Flang's, for the folders that FrontEnd.cpp gives it.
#include "engine/flang/Inputs.h"

namespace ompjit::engine {
namespace {

Input findGiven(const ModuleFiles &files, const std::string &name) {
  auto file = files.find(name);
  return file == files.end() ? Input() : Input{Input::Given, {}, file->second};
}

} // namespace

Input InputFinder::read(const Path &path) {
  std::lock_guard lock(mutex);
  auto [file, isNew] = files.try_emplace(path);
  std::error_code ignored;
  if (isNew && std::filesystem::is_regular_file(path, ignored))
    if (Result<std::string> bytes = readFile(path))
      file->second = std::move(*bytes);
  return file->second ? Input{Input::Found, path, *file->second} : Input();
}

Input InputFinder::findInclude(const Job &job, const std::string &name, const Path &includer) {
  Input input = includer.empty() ? Input() : read(includer.parent_path() / name);
  if (input.origin == Input::Absent)
    input = findGiven(job.givenFiles, name);
  for (const Path &folder : job.folders)
    if (input.origin == Input::Absent)
      input = read(folder / name);
  return input;
}

std::vector<Input> InputFinder::find(const Job &job, const Job::Unit &unit,
                                     const Searches &searches, const ModuleFiles &visible) {
  std::vector<Input> inputs;
  std::vector<std::string> paths{"", unit.path}; // By the numbers of `beside`.
  for (const auto &[name, beside] : searches.includes) {
    inputs.push_back(findInclude(job, name, beside < paths.size() ? paths[beside] : ""));
    paths.push_back(inputs.back().path);
  }
  if (unit.aliases)
    unit.aliases->setIncludes({paths.begin() + 2, paths.end()});

  for (const std::string &name : searches.modules) {
    Input first = findGiven(visible.contains(name) ? visible : job.givenFiles, name);
    std::vector<Input> copies;
    if (first.origin == Input::Absent && !job.ownModules.contains(name))
      for (const Path &folder : job.folders) {
        Input copy = read(folder / name);
        if (first.origin == Input::Absent)
          first = copy;
        else if (copy.origin == Input::Found && copy.bytes != first.bytes)
          copies.push_back({Input::Shadowed, copy.path, copy.bytes});
      }
    inputs.push_back(first);
    inputs.insert(inputs.end(), copies.begin(), copies.end());
  }
  return inputs;
}

} // namespace ompjit::engine
