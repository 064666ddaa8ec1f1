#include <ritzkit/common/core/text.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/joint.hpp>
#include <ritzkit/stochastic/model/law.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace wrappers {
namespace {

using Kind = Syntax::Kind;

void append(std::vector<Slot>& to, const std::vector<Slot>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

/// The tails that leave y itself above: ln P(Y < y) and ln P(Y ≥ y).
LogTails tails_before(const Law& law, const Formula& y) {
  if (!law.outcome.whole || y.is(-infinity)) return law.tails(y);
  return law.tails(-call("floor", {-y}) - 1);
}

/// ln Σ wₖ exp(xₖ), in the form that `stabilise` keeps from underflowing.
Formula log_of_blend(const std::vector<Formula>& weights, const std::vector<Formula>& logarithms) {
  std::vector<Formula> terms;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    if (!logarithms[k].is(-infinity)) terms.push_back(exp(ln(weights[k]) + logarithms[k]));
  }
  return ln(balanced_sum(terms));
}

class Reader {
 public:
  Reader(Index rows, Names& names, Lowering lower)
      : rows_(rows), names_(names), lower_(std::move(lower)) {}

  Law read(const Syntax& call) {
    const Distribution* found = find_distribution(call.text);
    if (found && call.kind != Kind::call)
      throw InputError(call.location, fmt::format("write {}.", found->signature()));
    if (found) return plain(call, *found);
    if (call.kind == Kind::call) {
      if (call.text == "categorical") return categorical(call);
      if (call.text == "mixture") return mixture(call);
      if (call.text == "truncated") return truncated(call);
      if (call.text == "censored") return censored(call);
    }
    if (is_joint(call)) {
      throw InputError(call.location,
                       fmt::format("{} is a distribution of a whole vector. Only one "
                                   "of single numbers can stand here.",
                                   call.text));
    }
    throw InputError(call.location, fmt::format("\"{}\" is not a distribution.{}",
                                                call.kind == Kind::call ? call.text : to_text(call),
                                                suggestion(call.text, law_names())));
  }

 private:
  Law inner(const Syntax& call) {
    if (call.kind == Kind::call && call.text == "censored") {
      throw InputError(call.location,
                       "censoring is about the readings, so it goes outermost: "
                       "censored(truncated(…), above).");
    }
    return read(call);
  }

  Slot slot(const Syntax& call, std::size_t i, std::string_view what, Support support) {
    return {call.arguments[i], lower_(call.arguments[i]),
            fmt::format("the {} of {}", what, call.text), support};
  }

  Law plain(const Syntax& call, const Distribution& d) {
    require_arguments(call, d.arguments.size(), d.signature());
    Law law{.name = call.text, .outcome = d.outcome, .one_peak = d.one_peak, .plain = &d};
    std::vector<Formula> a;
    for (const Distribution::Argument& argument : d.arguments) {
      law.arguments.push_back(slot(call, a.size(), argument.name, argument.support));
      a.push_back(law.arguments.back().formula);
    }
    if (d.least) law.least = {law.arguments[*d.least]};
    if (d.greatest) law.greatest = {law.arguments[*d.greatest]};
    law.log_density = [&d, a](const Formula& y) { return d.log_density(y, a); };
    law.density = [&d, a](const Formula& y) { return d.density(y, a); };
    law.tails = [&d, a](const Formula& y) { return d.tails(y, a); };
    law.spread = d.spread(a);
    return law;
  }

  /// The elements of a vector of weights.
  std::vector<Formula> elements(const Slot& vector) {
    const Index count = names_.rows({vector.formula}, vector.syntax.location);
    if (count < 2 || count > most_coupled) {
      throw InputError(vector.syntax.location,
                       fmt::format("as {}, \"{}\" must be a vector of 2 to {} elements, and it has "
                                   "{}. Declare one as \"simplex w[3]\".",
                                   vector.role, to_text(vector.syntax), most_coupled, count));
    }
    std::vector<Formula> all;
    for (int k = 0; k < count; ++k) all.push_back(names_.pick(vector.formula, {k}));
    return all;
  }

  static void add_weights(const Slot& written, const std::vector<Formula>& weights, Law& law) {
    for (const Formula& w : weights)
      law.arguments.push_back({written.syntax, w, written.role, supports::probability});
    law.totals.push_back({written.syntax, balanced_sum(weights), written.role});
  }

  /// Of one vector, or of the probabilities one by one, which may then differ from row to row.
  Law categorical(const Syntax& call) {
    if (call.arguments.empty()) require_arguments(call, 1, "categorical(w)");
    const Slot first = slot(call, 0, "probabilities", supports::probability);
    std::vector<Formula> w;
    for (const Syntax& argument : call.arguments) w.push_back(lower_(argument));
    if (w.size() == 1) w = elements(first);
    const int count = static_cast<int>(w.size());

    Law law{call.text,
            {"a whole number from 1 to the number of probabilities",
             {1, static_cast<double>(count)},
             true,
             true}};
    add_weights(first, w, law);
    const auto sum_where = [w](const std::function<Formula(int outcome)>& factor) {
      std::vector<Formula> terms;
      for (const Formula& p : w) terms.push_back(factor(static_cast<int>(terms.size()) + 1) * p);
      return balanced_sum(terms);
    };
    law.log_density = [w](const Formula& y) {
      std::vector<Formula> terms;
      for (const Formula& p : w)
        terms.push_back(select(equal(y, static_cast<int>(terms.size()) + 1), ln(p), 0));
      return balanced_sum(terms);
    };
    law.density = [=](const Formula& y) { return sum_where([&](int k) { return equal(y, k); }); };
    law.tails = [=](const Formula& y) {
      return LogTails{ln(sum_where([&](int k) { return less_equal(k, y); })),
                      ln(sum_where([&](int k) { return less(y, k); }))};
    };
    const Formula mean = sum_where([](int k) { return k; });
    law.spread = {mean, sum_where([&](int k) { return (k - mean) * (k - mean); })};
    return law;
  }

  /// Component k of `count`, of a distribution whose vectors have an element for each.
  Law component(const Syntax& call, int k, Index count) {
    bool differs = false;
    const auto lower = [&](const Syntax& syntax) {
      const Formula f = lower_(syntax);
      std::map<std::string, Formula> picked;
      for (const std::string& name : variables(f)) {
        const Variable& variable = names_.model().variables.at(name);
        if (variable.rows() != count) continue;
        if (count == rows_ && variable.is_data()) {
          throw InputError(
              syntax.location,
              fmt::format("\"{}\" may have a value for each row or for each component, "
                          "since there are {} of both. List the components one by one: "
                          "mixture(w, normal(…), normal(…)).",
                          variable.label, count));
        }
        picked.emplace(name, names_.pick(Formula::variable(name), {k}));
        differs = true;
      }
      return substitute(f, picked);
    };
    Law law = Reader(rows_, names_, lower).inner(call);
    if (!differs) {
      throw InputError(call.location, fmt::format("the mixture has {0} weights, so an argument of "
                                                  "{1} must be a vector of {0} elements.",
                                                  count, call.text));
    }
    return law;
  }

  /// One probability in place of a vector is that of the first of two components.
  std::vector<Formula> mixture_weights(const Slot& written, std::size_t listed) {
    const Formula& w = written.formula;
    const Index length = names_.rows({w}, written.syntax.location);
    const bool by_row = length == rows_ &&
                        length != std::max<Index>(static_cast<Index>(listed), 2) &&
                        std::ranges::any_of(variables(w), [&](const std::string& name) {
                          return names_.model().variables.at(name).is_data();
                        });
    const std::vector<Formula> weights =
        length == 1 || by_row ? std::vector{w, 1 - w} : elements(written);
    if (listed > 1 && listed != weights.size()) {
      throw InputError(written.syntax.location,
                       fmt::format("the mixture has {} components and {} weights. They must agree.",
                                   listed, weights.size()));
    }
    return weights;
  }

  Law mixture(const Syntax& call) {
    if (call.arguments.size() < 2) require_arguments(call, 2, "mixture(w, normal(mu, sigma))");
    const Slot written = slot(call, 0, "weights", supports::probability);
    const std::size_t listed = call.arguments.size() - 1;
    const std::vector<Formula> w = mixture_weights(written, listed);
    std::vector<Law> parts;
    for (int k = 0; k < std::ssize(w); ++k) {
      parts.push_back(listed == 1 ? component(call.arguments[1], k, std::ssize(w))
                                  : inner(call.arguments[k + 1]));
    }

    Law law{.name = call.text, .outcome = parts[0].outcome, .one_peak = false};
    add_weights(written, w, law);
    Formula mean, variance, power = infinity;
    for (std::size_t k = 0; const Law& part : parts) {
      widen(law.outcome, part.outcome, call);
      append(law.arguments, part.arguments);
      append(law.totals, part.totals);
      law.truncated = law.truncated || part.truncated;
      mean = mean + w[k++] * part.spread.mean;
      power = ritzkit::call("min", {power, part.spread.tail_power});
    }
    for (std::size_t k = 0; const Law& part : parts)
      variance = variance + w[k++] * (part.spread.variance + pow(part.spread.mean - mean, 2));
    law.spread = {mean, variance, power};

    law.density = [w, parts](const Formula& y) {
      std::vector<Formula> terms;
      for (const Law& part : parts) terms.push_back(exp(ln(w[terms.size()])) * part.density(y));
      return balanced_sum(terms);
    };
    law.log_density = [density = law.density](const Formula& y) { return ln(density(y)); };
    law.tails = [w, parts](const Formula& y) {
      std::vector<Formula> below, above;
      for (const Law& part : parts) {
        const LogTails tails = part.tails(y);
        below.push_back(tails.below);
        above.push_back(tails.above);
      }
      return LogTails{log_of_blend(w, below), log_of_blend(w, above)};
    };
    return law;
  }

  /// The supports are nested, so the wider of two holds both.
  static void widen(Support& support, const Support& other, const Syntax& call) {
    if (support.whole != other.whole) {
      throw InputError(call.location,
                       "one component is a distribution of counts and another is "
                       "continuous. A probability and a density cannot be added.");
    }
    if (other.bounds.lower < support.bounds.lower || other.bounds.upper > support.bounds.upper ||
        (other.bounds.lower == support.bounds.lower && other.closed && !support.closed &&
         other.bounds.upper == support.bounds.upper))
      support = other.whole ? supports::count : other;
  }

  Law truncated(const Syntax& call) {
    require_arguments(call, 3, "truncated(normal(m, s), lower, upper), with inf for no end");
    const Law base = inner(call.arguments[0]);
    const Slot lower = slot(call, 1, "lower end", supports::real);
    const Slot upper = slot(call, 2, "upper end", supports::real);
    const Formula a = lower.formula, b = upper.formula;
    const LogTails at_a = tails_before(base, a), at_b = base.tails(b);
    const Formula log_mass = log_between(at_a, at_b);
    if (names_.inputs(b - a).empty() &&
        !(names_.values(base.outcome.whole ? b - a + 1 : b - a) > 0).all()) {
      throw InputError(lower.syntax.location,
                       "the ends of truncated leave no room. The lower must be below the upper.");
    }

    Law law = base;
    law.plain = nullptr;
    law.truncated = true;
    law.one_peak = base.one_peak && !names_.is_random(log_mass);
    if (!a.is(-infinity)) law.least.push_back(lower);
    if (!b.is(infinity)) law.greatest.push_back(upper);
    if (!a.is(-infinity)) law.arguments.push_back(lower);
    if (!b.is(infinity)) law.arguments.push_back(upper);
    if (law.is_confined()) law.spread.tail_power = infinity;
    law.log_density = [=](const Formula& y) {
      return within(a, y, b, base.log_density(y) - log_mass);
    };
    law.density = [=](const Formula& y) {
      return select(less_equal(a, y) * less_equal(y, b), base.density(y) * exp(-log_mass), 0);
    };
    law.tails = [=](const Formula& y) {
      if (y.is(infinity) || y.is(-infinity)) return base.tails(y);
      const LogTails at_y = base.tails(y);
      return extended({log_between(at_a, at_y) - log_mass, log_between(at_y, at_b) - log_mass}, y,
                      a, b, base.outcome.whole);
    };
    return law;
  }

  Law censored(const Syntax& call) {
    constexpr Support side{"1 (the value is greater), −1 (it is less) or 0", {-1, 1}, true, true};
    require_arguments(call, 2, "censored(weibull(shape, scale), above)");
    const Law base = inner(call.arguments[0]);
    Law law = base;
    law.plain = nullptr;
    law.arguments.push_back(slot(call, 1, "second argument", side));
    const Formula flag = law.censoring = law.arguments.back().formula;

    // A side that no row has is not worked out.
    const Array sides = names_.inputs(flag).empty() ? names_.values(flag) : Array();
    const Formula greater = (sides > 0).any() ? less(0, flag) : 0;
    const Formula smaller = (sides < 0).any() ? less(flag, 0) : 0;
    const auto bound = [=](const Formula& y) {
      return select(greater, base.tails(y).above, select(smaller, tails_before(base, y).below, 0));
    };
    law.log_density = [=](const Formula& y) { return select(flag, bound(y), base.log_density(y)); };
    law.density = [=](const Formula& y) { return select(flag, exp(bound(y)), base.density(y)); };
    return law;
  }

  Index rows_;
  Names& names_;
  Lowering lower_;
};

}  // namespace
}  // namespace wrappers

bool Law::is_confined() const {
  return (outcome.bounds.lower > -infinity || !least.empty()) &&
         (outcome.bounds.upper < infinity || !greatest.empty());
}

const std::vector<std::string>& law_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> list;
    for (const Distribution& d : distributions()) list.emplace_back(d.name);
    list.insert(list.end(),
                {"categorical", "dirichlet", "multi_normal", "mixture", "censored", "truncated"});
    return list;
  }();
  return names;
}

void require_arguments(const Syntax& call, std::size_t wanted, const std::string& signature) {
  if (call.arguments.size() == wanted) return;
  throw InputError(call.location,
                   fmt::format("{} takes {}, and here it has {}: write {}.", call.text,
                               counted(wanted, "argument"), call.arguments.size(), signature));
}

Formula outcome_of(const Statement& line, Names& names) {
  const Formula outcome = names.lower(line.left);
  const DataColumn* text = names.groups().column(outcome);
  if (!text || line.right.text != "categorical") return outcome;
  Array numbers = text->values;
  if (line.right.arguments.size() == 1) {
    const Syntax& weights = line.right.arguments[0];
    const Formula w = names.lower(weights);
    numbers = names.groups().match(w, names.rows({w}, weights.location), *text, weights.location);
  }
  return add_variable(names.model(), "data #", {line.left.text, numbers});
}

Law read_law(const Syntax& call, Index rows, Names& names, const Lowering& lower) {
  return wrappers::Reader(rows, names, lower).read(call);
}

std::optional<Formula> distribution_function(const Syntax& call, Names& names,
                                             const Lowering& lower) {
  const bool pdf = call.text.ends_with("_pdf"), cdf = call.text.ends_with("_cdf");
  if (!pdf && !cdf) return std::nullopt;
  Syntax of = call;
  of.text.erase(of.text.rfind('_'));
  if (std::ranges::count(law_names(), of.text) == 0) return std::nullopt;
  const Distribution* d = find_distribution(of.text);
  if (call.arguments.size() < 2 || (d && call.arguments.size() != d->arguments.size() + 1)) {
    throw InputError(
        call.location,
        fmt::format("{} has {} here. It takes the value, then those of {}.", call.text,
                    counted(call.arguments.size(), "argument"), d ? d->signature() : of.text));
  }
  of.arguments.erase(of.arguments.begin());
  const Formula y = lower(call.arguments[0]);
  if (is_joint(of) && pdf) {
    const JointDensity joint = read_joint(of, {call.arguments[0], y}, names, lower);
    return exp(joint.each.term + (joint.pairs ? names.sum(*joint.pairs, to_text(call)) : 0));
  }
  const Law law = read_law(of, names.rows({y}, call.location), names, lower);
  return pdf ? law.density(y) : law.tails(y).cdf();
}

}  // namespace ritzkit::bayes
