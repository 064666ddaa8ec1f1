#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/deterministic/forward/groups.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

namespace ritzkit::forward {
namespace {

Array known_values(const Formula& f, const PointSet* set, const std::vector<int>& points) {
  if (f.constant()) return Array::Constant(std::ssize(points), *f.constant());
  if (set == nullptr) return Program({f}, {})(Points(1, 0));  // Throws for the unknown name.
  return Program({f}, set->names)(Points(set->data(points, Eigen::all)));
}

}  // namespace

/// Points that still share a formula, and the condition on which they were last parted.
struct Grouping::Branch {
  Formula f;
  std::vector<int> points;
  const void* condition = nullptr;
  bool holds = false;
};

/// Follows the choices on which the points agree, and never looks at what is not chosen. It stops
/// at the first on which they differ.
class Grouping::Descent {
 public:
  Descent(Grouping& grouping, const PointSet* set, const Meaning& meaning, const Branch& branch)
      : grouping_(grouping), set_(set), meaning_(meaning), branch_(branch) {}

  Formula operator()(const Formula& f) {
    if (!parts.empty() || f.arguments().empty() || grouping_.is_known(f, meaning_)) return f;
    if (const auto found = done_.find(f.id()); found != done_.end()) return found->second;
    Formula result = f;
    if (f.op() == Op::select && grouping_.is_known(f.arguments()[0], meaning_)) {
      if (const auto holds = decide(f.arguments()[0]))
        result = (*this)(f.arguments()[*holds ? 1 : 2]);
    } else {
      std::vector<Formula> arguments;
      for (const Formula& argument : f.arguments()) arguments.push_back((*this)(argument));
      result = with_arguments(f, arguments);
    }
    done_.emplace(f.id(), result);
    return result;
  }

  std::vector<Branch> parts;  ///< Two, if the points differ. Their formulas are left to the caller.

 private:
  std::optional<bool> decide(const Formula& condition) {
    if (condition.id() == branch_.condition) return branch_.holds;
    const Array values = known_values(condition, set_, branch_.points);
    if ((values != 0).all()) return true;
    if ((values == 0).all()) return false;
    parts = {{.condition = condition.id(), .holds = false},
             {.condition = condition.id(), .holds = true}};
    for (Index k = 0; k < values.size(); ++k)
      (values[k] == 0 ? parts.front() : parts.back()).points.push_back(branch_.points[k]);
    return {};
  }

  Grouping& grouping_;
  const PointSet* set_;
  const Meaning& meaning_;
  const Branch& branch_;
  HashMap<const void*, Formula> done_;
};

/// Makes the pattern of a formula. Each largest part that is known becomes a datum.
class Grouping::Abstraction {
 public:
  /// At a lone point constants are data too, so that many such points share a pattern.
  Abstraction(Grouping& grouping, const Meaning& meaning, bool is_lone)
      : grouping_(grouping), meaning_(meaning), is_lone_(is_lone) {}

  const Pattern& operator()(const Formula& f) {
    const int top = number(f);
    pattern_.f = nodes_[top];
    structure_.push_back(top);
    return grouping_.patterns_.try_emplace(structure_, std::move(pattern_)).first->second;
  }

  std::vector<int> slots;
  std::vector<Formula> data;

 private:
  using Key = std::vector<std::uint64_t>;

  /// Equal nodes get one number.
  template <class Make>
  int numbered(const Key& key, const Key& structure, const Make& make) {
    const auto [found, added] = numbers_.emplace(key, static_cast<int>(nodes_.size()));
    if (!added) return found->second;
    nodes_.push_back(make());
    structure_.push_back(structure.size());
    structure_.insert(structure_.end(), structure.begin(), structure.end());
    return found->second;
  }

  int constant(double value) {
    const Key key{static_cast<std::uint64_t>(Op::constant), std::bit_cast<std::uint64_t>(value)};
    return numbered(key, key, [&] { return Formula(value); });
  }

  /// `which` tells it from others of its kind.
  int variable(Input::Kind kind, std::uint64_t which, const Formula& f) {
    const Key key{static_cast<std::uint64_t>(Op::variable), static_cast<std::uint64_t>(kind),
                  which};
    const Input input{kind, static_cast<int>(which)};
    return numbered(key, input.is_jet() ? key : Key{key[0], key[1]}, [&] {
      if (kind == Input::datum) {
        data.push_back(f);
      } else if (!input.is_jet()) {
        slots.push_back(input.index);
      }
      return pattern_.variable(kind, input.index);
    });
  }

  int operation(const Formula& f) {
    Key key{static_cast<std::uint64_t>(f.op()), std::bit_cast<std::uint64_t>(f.function().get())};
    std::vector<Formula> arguments;
    const bool needs_constant = f.op() == Op::power || f.op() == Op::polygamma;
    for (const Formula& argument : f.arguments()) {
      const int n =
          needs_constant && argument.constant() ? constant(*argument.constant()) : number(argument);
      key.push_back(n);
      arguments.push_back(nodes_[n]);
    }
    return numbered(key, key, [&] { return with_arguments(f, arguments); });
  }

  int number(const Formula& f) {
    if (const auto found = done_.find(f.id()); found != done_.end()) return found->second;
    int n = 0;
    if (f.constant() && !is_lone_) {
      n = constant(*f.constant());
    } else if (grouping_.is_known(f, meaning_)) {
      n = variable(Input::datum, std::bit_cast<std::uint64_t>(f.id()), f);
    } else if (f.op() == Op::variable) {
      const Input input = meaning_(f.name());
      n = variable(input.kind, input.index, f);
    } else {
      n = operation(f);
    }
    done_.emplace(f.id(), n);
    return n;
  }

  Grouping& grouping_;
  const Meaning& meaning_;
  bool is_lone_;
  Pattern pattern_;
  Key structure_;
  std::vector<Formula> nodes_;
  std::map<Key, int> numbers_;
  HashMap<const void*, int> done_;
};

bool Grouping::is_known(const Formula& f, const Meaning& meaning) {
  if (f.constant()) return true;
  if (const auto found = known_.find(f.id()); found != known_.end()) return found->second.is_known;
  const bool known = f.op() == Op::variable
                         ? meaning(f.name()).kind == Input::datum
                         : std::ranges::all_of(f.arguments(), [&](const Formula& argument) {
                             return is_known(argument, meaning);
                           });
  known_.emplace(f.id(), Known{f, known});
  return known;
}

std::vector<Group> Grouping::operator()(const Formula& f, const PointSet* set,
                                        const Meaning& meaning) {
  std::vector<int> all(set != nullptr ? set->data.rows() : 1);
  std::iota(all.begin(), all.end(), 0);
  if (all.empty()) return {};

  // A datum that a second group has too is evaluated at all points, once.
  HashMap<const void*, Array> columns;
  const auto datum = [&](const Formula& g, const std::vector<int>& points) -> Array {
    if (g.constant() || columns.emplace(g.id(), Array()).second)
      return known_values(g, set, points);
    Array& column = columns[g.id()];
    if (column.size() == 0) column = known_values(g, set, all);
    return column(points);
  };

  std::vector<Group> groups;
  std::vector<Branch> open{{f, all}};
  while (!open.empty()) {
    Branch branch = std::move(open.back());
    open.pop_back();
    Descent descent(*this, set, meaning, branch);
    const Formula left = descent(branch.f);
    for (Branch& part : descent.parts) {
      part.f = left;
      open.push_back(std::move(part));
    }
    if (!descent.parts.empty()) continue;

    Abstraction abstraction(*this, meaning, all.size() == 1);
    Group group{.pattern = &abstraction(left)};
    group.slots = std::move(abstraction.slots);
    group.points = std::move(branch.points);
    group.data.resize(std::ssize(group.points), std::ssize(abstraction.data));
    for (Index k = 0; const Formula& g : abstraction.data)
      group.data.col(k++) = datum(g, group.points);
    groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace ritzkit::forward
