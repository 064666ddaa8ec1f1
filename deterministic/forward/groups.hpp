#pragma once

#include <ritzkit/common/core/hash_map.hpp>
#include <ritzkit/deterministic/forward/discretised.hpp>
#include <ritzkit/deterministic/forward/pattern.hpp>

#include <functional>
#include <map>
#include <optional>
#include <vector>

/// A formula of a thousand tiles has only one of them at each point. So the points are sorted into
/// groups that agree on all conditions that are known beforehand, and each group gets the small
/// formula that is left.
namespace ritzkit::forward {

struct Group {
  const Pattern* pattern = nullptr;  ///< The same for groups that differ in slots and data alone.
  std::vector<int> slots;
  std::vector<int> points;  ///< Ascending.
  Points data;              ///< points × the pattern's data
};

class Grouping {
 public:
  /// What a variable stands for, with the slot itself as the index of a slot.
  using Meaning = std::function<Input(const std::string& name)>;

  /// With no `set` there is one point, at which nothing is known. A name may stand for different
  /// slots in different calls, but is a datum in all or in none.
  [[nodiscard]] std::vector<Group> operator()(const Formula& f, const PointSet* set,
                                              const Meaning& meaning);

 private:
  struct Branch;
  class Descent;
  class Abstraction;

  /// Whether it has nothing but data and constants.
  [[nodiscard]] bool is_known(const Formula& f, const Meaning& meaning);

  struct Known {
    Formula node;  ///< Keeps its address from being used again.
    bool is_known = false;
  };
  HashMap<const void*, Known> known_;
  std::map<std::vector<std::uint64_t>, Pattern> patterns_;  ///< By their structure.
};

}  // namespace ritzkit::forward
