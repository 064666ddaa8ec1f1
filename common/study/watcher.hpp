#pragma once

#include <functional>
#include <string>
#include <thread>

namespace ritzkit {

/// A thread that attends to the user while the others work, so it answers at once even when they
/// are deep inside a library. There is one at a time.
class Watcher {
 public:
  /// Shows `progress()`, if given, on standard error once the work has lasted half a second. On
  /// Ctrl-C or a request to terminate it calls `interrupted`, and then the signal ends the process.
  Watcher(std::function<std::string()> progress, std::function<void()> interrupted);
  Watcher(const Watcher&) = delete;
  ~Watcher();

 private:
  std::thread thread_;
};

}  // namespace ritzkit
