#pragma once

#include <ritzkit/common/core/hash_map.hpp>
#include <ritzkit/common/formula/formula.hpp>

#include <boost/container/small_vector.hpp>

#include <span>

namespace ritzkit {

/// Gives each node a value, `rule(node, the values of its arguments)`, and returns those of the
/// formulas. The rule meets each node once, and arguments before their users.
template <class T, class Rule>
auto fold(std::span<const Formula> formulas, const Rule& rule) {
  struct Visit {
    const Formula* node;
    std::span<const Formula> arguments_left;
  };
  boost::container::small_vector<Visit, 32> path{{nullptr, formulas}};
  boost::container::small_vector<T, 16> stack;
  HashMap<const void*, T> known;  // Of the nodes that may be met again.
  while (true) {
    auto& [node, left] = path.back();
    if (!left.empty()) {
      const Formula& next = left.front();
      left = left.subspan(1);
      if (const auto found = known.find(next.id()); found != known.end()) {
        stack.push_back(found->second);
      } else {
        path.push_back({&next, next.arguments()});
      }
      continue;
    }
    if (!node) return stack;
    const bool keep = node->is_shared() && (path.size() > 2 || formulas.size() > 1);
    const std::size_t first = stack.size() - node->arguments().size();
    T value = rule(*node, std::span<const T>(stack.data(), stack.size()).subspan(first));
    if (keep && known.empty()) known.reserve(16);
    if (keep) known.emplace(node->id(), value);
    stack.erase(stack.begin() + first, stack.end());
    stack.push_back(std::move(value));
    path.pop_back();
  }
}

template <class T, class Rule>
T fold(const Formula& f, const Rule& rule) {
  return std::move(fold<T>(std::span(&f, 1), rule).front());
}

}  // namespace ritzkit
