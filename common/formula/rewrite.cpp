#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/common/hash_map.hpp>

#include <algorithm>

namespace ritzkit {

Formula rewrite(const Formula& f,
                const std::function<Formula(const Formula& old, const Formula& now)>& rule) {
  HashMap<const void*, Formula> changed;
  const auto has_changed = [&](const Formula& a) { return changed.contains(a.id()); };
  for (const Formula& node : nodes({&f, 1})) {
    Formula now = node;
    if (std::ranges::any_of(node.arguments(), has_changed)) {
      std::vector<Formula> arguments;
      for (const Formula& a : node.arguments())
        arguments.push_back(has_changed(a) ? changed.at(a.id()) : a);
      now = node.function() ? Formula::external(*node.function(), arguments)
                            : Formula::apply(node.op(), arguments);
    }
    now = rule(node, now);
    if (now.id() != node.id()) changed.emplace(node.id(), std::move(now));
  }
  return has_changed(f) ? changed.at(f.id()) : f;
}

Formula substitute(const Formula& f, const std::map<std::string, Formula>& values) {
  return rewrite(f, [&](const Formula& old, const Formula& now) {
    const auto found = old.op() == Op::variable ? values.find(old.name()) : values.end();
    return found == values.end() ? now : found->second;
  });
}

}  // namespace ritzkit
