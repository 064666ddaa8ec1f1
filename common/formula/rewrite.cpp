#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/common/formula/rewrite.hpp>

#include <algorithm>

namespace ritzkit {

Formula rewrite(const Formula& f,
                const std::function<Formula(const Formula& old, const Formula& now)>& rule) {
  return fold<Formula>(f, [&](const Formula& old, std::span<const Formula> arguments) {
    if (std::ranges::equal(arguments, old.arguments(), {}, &Formula::id, &Formula::id))
      return rule(old, old);
    return rule(old, old.function()
                         ? Formula::external(*old.function(), {arguments.begin(), arguments.end()})
                         : Formula::apply(old.op(), arguments));
  });
}

Formula substitute(const Formula& f, const std::map<std::string, Formula>& values) {
  return rewrite(f, [&](const Formula& old, const Formula& now) {
    const auto found = old.op() == Op::variable ? values.find(old.name()) : values.end();
    return found == values.end() ? now : found->second;
  });
}

}  // namespace ritzkit
