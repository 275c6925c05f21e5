#include "tools/repl/State.h"

#include "support/Try.h"
#include "tools/common/Npy.h"

#include <sstream>
#include <sys/socket.h>

namespace ompjit::repl {
namespace {

/// Three words for each source: its name, its bytes, and its marks.
Message describeDefinitions(const State &state) {
  Message message{"definitions"};
  for (const Definition &definition : state.definitions)
    for (const Source &source : definition)
      message.insert(message.end(), {source.name, source.bytes,
                                     concat(&source == definition.data() ? "first " : "",
                                            source.isFile ? "file" : "")});
  return message;
}

/// Repeats `step`, which is `send` or `recv`, until all the bytes have moved.
template <typename Byte, typename Step>
bool transfer(int socket, Byte *bytes, size_t count, Step step) {
  while (count > 0) {
    ssize_t moved = step(socket, bytes, count, MSG_NOSIGNAL);
    if (moved == 0 || (moved < 0 && errno != EINTR))
      return false;
    bytes += std::max<ssize_t>(moved, 0);
    count -= std::max<ssize_t>(moved, 0);
  }
  return true;
}

} // namespace

std::vector<Message> describeChanges(const State &before, const State &after) {
  std::vector<Message> changes;
  if (before.device != after.device)
    changes.push_back({"device", after.device});
  if (Message now = describeDefinitions(after); now != describeDefinitions(before))
    changes.push_back(std::move(now));
  for (const auto &[name, array] : before.arrays)
    if (!after.arrays.contains(name))
      changes.push_back({"drop", name});
  for (const auto &[name, array] : after.arrays) {
    auto old = before.arrays.find(name);
    if (old != before.arrays.end() && old->second.value.data == array.value.data)
      continue;
    std::ostringstream bytes;
    tools::writeNpy(array.value, bytes);
    changes.push_back({array.resident ? "array" : "host", name});
    changes.back().push_back(std::move(bytes).str());
  }
  return changes;
}

Status applyChange(State &state, const Message &change) {
  const std::string &kind = change.at(0);
  if (kind == "device") {
    state.device = change.at(1);
  } else if (kind == "drop") {
    state.arrays.erase(change.at(1));
  } else if (kind == "definitions") {
    state.definitions.clear();
    for (size_t i = 1; i + 2 < change.size(); i += 3) {
      if (change[i + 2].starts_with("first"))
        state.definitions.emplace_back();
      state.definitions.back().push_back(
          {change[i], change[i + 1], Language::Automatic, change[i + 2].ends_with("file")});
    }
  } else {
    std::istringstream bytes(change.at(2));
    OMPJIT_ASSIGN(value, tools::readNpy(bytes, change[1]));
    state.arrays[change[1]] = {std::move(value), kind == "array"};
  }
  return {};
}

bool Channel::send(const Message &message) const {
  auto sendSize = [&](size_t size) {
    return transfer(socket, reinterpret_cast<const char *>(&size), sizeof size, ::send);
  };
  return sendSize(message.size()) && std::ranges::all_of(message, [&](const std::string &word) {
           return sendSize(word.size()) && transfer(socket, word.data(), word.size(), ::send);
         });
}

std::optional<Message> Channel::receive() const {
  size_t size = 0;
  auto receiveSize = [&] {
    return transfer(socket, reinterpret_cast<char *>(&size), sizeof size, recv);
  };
  if (!receiveSize())
    return std::nullopt;
  Message message(size);
  for (std::string &word : message) {
    if (!receiveSize())
      return std::nullopt;
    word.resize(size);
    if (!transfer(socket, word.data(), size, recv))
      return std::nullopt;
  }
  return message;
}

} // namespace ompjit::repl
