#pragma once

#include <ritzkit/common/basis/quadrature.hpp>

#include <map>
#include <mutex>
#include <tuple>

namespace ritzkit {

/// The rule `make(sizes…)`, made once for each set of sizes.
template <auto make, class... Sizes>
[[nodiscard]] const Rule& remembered(Sizes... sizes) {
  static std::mutex mutex;
  static std::map<std::tuple<Sizes...>, Rule> rules;
  std::unique_lock lock(mutex);
  if (const auto found = rules.find({sizes...}); found != rules.end()) return found->second;
  lock.unlock();  // Making it may run tasks that ask for a rule themselves.
  Rule rule = make(sizes...);
  lock.lock();
  return rules.try_emplace({sizes...}, std::move(rule)).first->second;
}

}  // namespace ritzkit
