#include <ritzkit/common/formula/lexer.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/change.hpp>
#include <ritzkit/stochastic/model/declaration.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace declaring {
namespace {

using Kind = Syntax::Kind;
constexpr Bounds above_zero{.lower = 0}, unit{0, 1};

/// The comparisons of a declaration, each as (smaller, larger). None if it has anything else.
std::vector<std::pair<Syntax, Syntax>> comparisons(const Syntax& syntax) {
  const std::vector<Syntax>& a = syntax.arguments;
  if (syntax.kind != Kind::operation) return {};
  if (syntax.text.starts_with('<')) return {{a[0], a[1]}};
  if (syntax.text.starts_with('>')) return {{a[1], a[0]}};
  if (syntax.text != "and") return {};
  std::vector<std::pair<Syntax, Syntax>> first = comparisons(a[0]), second = comparisons(a[1]);
  if (first.empty() || second.empty()) return {};
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Blanks out the word for a constraint. It is one only before a name, so a parameter may have it.
Constraint take_constraint(Text& text) {
  const std::vector<Token> tokens = tokenize(text);
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    const Token &word = tokens[i], &next = tokens[i + 1];
    if (word.text != "ordered" && word.text != "simplex") continue;
    if (next.kind != Token::Kind::name || next.text == "and") continue;
    text.value.replace(word.begin, word.end - word.begin, word.end - word.begin, ' ');
    return word.text == "ordered" ? Constraint::ordered : Constraint::simplex;
  }
  return Constraint::none;
}

void mark_inputs(const Model& model, const Formula& f, std::set<int>& inputs) {
  for (const std::string& name : variables(f)) {
    const Variable& variable = model.variables.at(name);
    if (variable.is_data()) continue;
    const Index sum = variable.inputs[0] - std::ssize(model.coordinates);
    if (sum >= 0) mark_inputs(model, model.sums[sum].term, inputs);
    inputs.insert(variable.inputs[0]);
  }
}

/// Builds the change of coordinates for one declaration.
class Constrainer {
 public:
  Constrainer(const Declaration& declaration, Model& model) : d_(declaration), model_(model) {
    const auto first = std::ranges::find(model.coordinates, d_.name(), &Coordinate::declared);
    old_.assign(first, first + d_.count);
    change_.parameter = d_.name();
  }

  Change ordered() {
    const Formula first = keep_first();
    const double upper = old_[0].bounds.upper;
    if (upper < infinity) {
      // Each element takes a share of the room that is left.
      const Stick stick = break_stick(1, d_.count);
      change_.value = first + (upper - first) * (1 - stick.left_after);
      change_.log_jacobian = {(d_.count - 1) * ln(upper - first) + stick.log_jacobian};
    } else {
      std::vector<Formula> steps{first};
      for (int j = 1; j < d_.count; ++j)
        steps.push_back(mask([j](int i) { return i >= j; }) * add("gap below ", j, above_zero));
      change_.value = balanced_sum(steps);
    }
    for (int j = 1; j < d_.count; ++j) {
      const double before = start(j - 1);
      set_start(j, (start(j) - before) / (upper < infinity ? upper - before : 1), "ascend");
    }
    return change_;
  }

  Change simplex() {
    old_[0].bounds = unit;
    const Formula first = keep_first();
    const Stick stick = break_stick(1, d_.count - 1);
    change_.value = select(mask([](int i) { return i == 0; }), first, (1 - first) * stick.piece);
    change_.log_jacobian = {(d_.count - 2) * ln(1 - first) + stick.log_jacobian};
    double left = 1 - start(0);
    for (int j = 1; j + 1 < d_.count; ++j) {
      set_start(j, start(j) / left, "add up to 1");
      left -= start(j);
    }
    return change_;
  }

  Change bounded() {
    const std::optional<Formula> low =
        tightest(d_.low, old_[0].bounds.lower, d_.bounds.lower, "max");
    const std::optional<Formula> high =
        tightest(d_.high, old_[0].bounds.upper, d_.bounds.upper, "min");
    const bool both = low && high;
    std::string prefix = low ? "gap below " : "gap above ";
    if (both) prefix = "share of ";
    for (int j = 0; j < d_.count; ++j) add(prefix, j, both ? unit : above_zero);

    const Formula z = Formula::variable(prefix + d_.name());
    const Formula from = low ? *low : *high;
    Formula step = low ? 1 : -1;
    if (both) step = *high - *low;
    change_.value = from + step * z;
    if (both) change_.log_jacobian = {ln(step), has_rows(step) ? d_.count : 1};
    if (both && !has_rows(step)) change_.log_jacobian.term = d_.count * ln(step);
    for (int j = 0; j < d_.count; ++j) {
      if (old_[j].start)
        set_start(j, (start(j) - at_start(from, j)) / at_start(step, j), "lie within its bounds");
    }
    return change_;
  }

 private:
  /// Element j breaks the share vⱼ off what is left of a stick of length 1.
  struct Stick {
    Formula piece = 1;       ///< In row i: that of element i, or all that is left if it has no v.
    Formula left_after = 1;  ///< In row i: what is left after it.
    Formula log_jacobian;
  };

  Stick break_stick(int first, int end) {
    Stick stick;
    for (int j = first; j < end; ++j) {
      const Formula v = add("share of ", j, unit);
      const Formula own = mask([j](int i) { return i == j; });
      const Formula later = mask([j](int i) { return i > j; });
      stick.piece = stick.piece * select(later, 1 - v, select(own, v, 1));
      stick.left_after = stick.left_after * select(own + later, 1 - v, 1);
      stick.log_jacobian = stick.log_jacobian + (end - 1 - j) * ln(1 - v);
    }
    return stick;
  }

  Formula mask(const std::function<bool(int row)>& holds) {
    return add_data(model_, Array::NullaryExpr(d_.count, [&](Index row) {
                      return holds(static_cast<int>(row)) ? 1.0 : 0.0;
                    }));
  }

  Formula keep_first() {
    change_.coordinates.push_back(old_[0]);
    return Formula::variable(old_[0].name);
  }

  Formula add(const std::string& prefix, int element, Bounds bounds) {
    change_.coordinates.push_back({.name = prefix + old_[element].name,
                                   .bounds = bounds,
                                   .has_prior = old_[element].has_prior});
    return Formula::variable(change_.coordinates.back().name);
  }

  [[nodiscard]] bool has_rows(const Formula& f) const {
    return std::ranges::any_of(variables(f), [&](const std::string& name) {
      return model_.variables.at(name).rows() > 1;
    });
  }

  /// One end of the range. A uniform distribution may have moved its number since the declaration.
  static std::optional<Formula> tightest(const std::optional<Formula>& moving, double number,
                                         double as_declared, const char* tighter) {
    if (moving) return number == as_declared ? *moving : call(tighter, {number, *moving});
    return std::isfinite(number) ? std::optional<Formula>(number) : std::nullopt;
  }

  [[nodiscard]] double start(int element) const { return old_[element].start.value_or(NAN); }

  /// NaN if the formula needs a start that is not given.
  double at_start(const Formula& f, int row) {
    const Formula element = pick(model_, f, {row});
    std::map<std::string, Formula> starts;
    for (const std::string& name : variables(element)) {
      const Index input = model_.variables.at(name).inputs[0];
      const bool is_sum = input >= std::ssize(model_.coordinates);
      starts.emplace(name, is_sum ? NAN : model_.coordinates[input].start.value_or(NAN));
    }
    return substitute(element, starts).constant().value();
  }

  void set_start(int element, double value, const char* rule) {
    if (!old_[element].start) return;
    Coordinate& c = change_.coordinates[element];
    if (!c.bounds.contains(value)) {
      throw InputError(d_.text.location,
                       fmt::format("\"{}\" cannot start at {:g}. The start of \"{}\" must {}, and "
                                   "all that it depends on needs a start too.",
                                   old_[element].name, start(element), d_.name(), rule));
    }
    c.start = value;
  }

  const Declaration& d_;
  Model& model_;
  std::vector<Coordinate> old_;
  Change change_;
};

/// In a < b < 10, a is below 10 too. Without that bound the posterior would end at a wall.
void pass_bounds_on(const Declaration& d, Model& model) {
  const Bounds outer =
      std::ranges::find(model.coordinates, d.name(), &Coordinate::declared)->bounds;
  const auto narrow = [&](const std::optional<Formula>& end, Bounds limit) {
    if (!end || end->op() != Op::variable) return;
    const auto named = [&](const Coordinate& c) { return c.declared() == end->name(); };
    for (int j = 0; j < model.dimension; ++j) {
      Coordinate& c = model.coordinates[j];
      if (named(c)) c.bounds = c.bounds.overlap(limit);
    }
  };
  if (!d.high) narrow(d.low, {.upper = outer.upper});
  if (!d.low) narrow(d.high, {.lower = outer.lower});
}

}  // namespace
}  // namespace declaring

Declaration parse_declaration(const Text& text, const std::string& role,
                              const std::function<bool(const std::string&)>& is_new) {
  using Kind = Syntax::Kind;
  Text bare = text;
  Declaration d{
      .text = text, .constraint = declaring::take_constraint(bare), .syntax = parse(bare)};
  const std::vector<std::pair<Syntax, Syntax>> pairs = declaring::comparisons(d.syntax);

  // The subject is what two comparisons share, or else the side of one that is a new name.
  const auto is_named = [](const Syntax& s) {
    return s.kind == Kind::name || s.kind == Kind::index;
  };
  const auto is_fresh = [&](const Syntax& s) { return is_named(s) && is_new(s.text); };
  d.subject = d.syntax;
  if (pairs.size() == 1) {
    const Syntax &left = d.syntax.arguments[0], &right = d.syntax.arguments[1];
    d.subject = is_fresh(left) || !is_fresh(right) ? left : right;
  } else if (pairs.size() == 2) {
    for (const Syntax& side : d.syntax.arguments[0].arguments) {
      const std::string written = to_text(side);
      if (written == to_text(pairs[1].first) || written == to_text(pairs[1].second))
        d.subject = side;
    }
  }
  if (!is_named(d.subject)) {
    throw InputError(
        text.location,
        fmt::format("\"{}\" does not declare {}. Write a name, with bounds or a length "
                    "if it has any: \"mu\", \"sigma > 0\", \"0 < p < 1\", \"z[8]\".",
                    text.value, role));
  }
  if (d.constraint != Constraint::none && d.subject.kind != Kind::index) {
    throw InputError(
        d.subject.location,
        fmt::format("an ordered vector or a simplex needs a length, as in {}[3].", d.name()));
  }
  for (const auto& [smaller, larger] : pairs) {
    if (to_text(smaller) == to_text(d.subject)) {
      d.upper.push_back(larger);
    } else {
      d.lower.push_back(smaller);
    }
  }
  return d;
}

std::vector<std::size_t> order_of_bounds(const std::vector<Declaration>& all, const Model& model) {
  std::vector<std::size_t> order;
  std::vector<bool> begun(all.size()), done(all.size());
  const std::function<void(std::size_t)> visit = [&](std::size_t k) {
    if (done[k]) return;
    if (begun[k]) {
      throw InputError(all[k].text.location,
                       fmt::format("the bounds of \"{}\" depend on itself. State each inequality "
                                   "once, as in \"a\", \"b > a\", or declare an ordered vector.",
                                   all[k].name()));
    }
    begun[k] = true;
    std::set<int> inputs;
    declaring::mark_inputs(model, all[k].low.value_or(0), inputs);
    declaring::mark_inputs(model, all[k].high.value_or(0), inputs);
    for (const int input : inputs) {
      const auto other = std::ranges::find_if(all, [&](const auto& d) { return d.holds(input); });
      if (other != all.end()) visit(other - all.begin());
    }
    done[k] = true;
    order.push_back(k);
  };
  for (std::size_t k = 0; k < all.size(); ++k) visit(k);
  return order;
}

void impose_constraints(const std::vector<Declaration>& all, Model& model) {
  // A bound goes first, while the parameters in it are still coordinates. A simplex goes last,
  // since it has a coordinate less and so moves the others.
  const std::vector<std::size_t> order = order_of_bounds(all, model);
  for (auto k = order.rbegin(); k != order.rend(); ++k) {
    const Declaration& d = all[*k];
    if (!d.low && !d.high) continue;
    declaring::pass_bounds_on(d, model);
    change_coordinates(model, declaring::Constrainer(d, model).bounded());
  }
  for (const Declaration& d : all) {
    if (d.constraint == Constraint::ordered && d.count > 1)
      change_coordinates(model, declaring::Constrainer(d, model).ordered());
    if (d.constraint == Constraint::simplex)
      change_coordinates(model, declaring::Constrainer(d, model).simplex());
  }
}

}  // namespace ritzkit::bayes
