#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/formula/products.hpp>
#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/deterministic/study/readable.hpp>

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace ritzkit::dirichlet {
namespace {

bool is(const Syntax& syntax, std::string_view operation, std::size_t arguments) {
  return syntax.kind == Syntax::Kind::operation && syntax.text == operation &&
         syntax.arguments.size() == arguments;
}

Syntax joined_by(const std::string& sign, Syntax left, Syntax right) {
  return {Syntax::Kind::operation, sign, 0, {std::move(left), std::move(right)}};
}

/// Removes the minus sign that a term starts with, if it has one.
bool drop_minus(Syntax& term) {
  if (is(term, "-", 1)) {
    term = Syntax(term.arguments[0]);
    return true;
  }
  return (is(term, "*", 2) || is(term, "/", 2)) && drop_minus(term.arguments[0]);
}

/// The value as p · unit / q with small whole numbers, if it is that but for round-off.
std::optional<Syntax> as_multiple(double value, double unit, const std::string& unit_name,
                                  int largest_denominator) {
  constexpr double largest_numerator = 9999, round_off = 1e-12;
  for (int q = 1; q <= largest_denominator; ++q) {
    const double exact = value / unit * q, p = std::round(exact);
    if (std::abs(p) > largest_numerator || std::abs(exact - p) > round_off * std::abs(p)) continue;
    std::string text = fmt::format("{}", p);
    if (!unit_name.empty()) text = p == 1 ? unit_name : text + "*" + unit_name;
    return parse(q == 1 ? text : fmt::format("{}/{}", text, q));
  }
  return std::nullopt;
}

/// A number as a simple fraction or a multiple of a familiar constant, and otherwise to six digits.
Syntax rounded(double value) {
  constexpr int largest_denominator = 100, largest_under_unit = 16;
  if (auto fraction = as_multiple(value, 1, "", largest_denominator)) return *fraction;
  using namespace std::numbers;
  // A study may have an e of its own.
  constexpr std::pair<const char*, double> units[]{
      {"pi", pi},    {"pi^2", pi * pi},  {"pi^3", pi * pi * pi}, {"pi^4", pi * pi * pi * pi},
      {"exp(1)", e}, {"sqrt(2)", sqrt2}, {"sqrt(3)", sqrt3}};
  for (const auto& [name, unit] : units) {
    if (auto multiple = as_multiple(value, unit, name, largest_under_unit)) return *multiple;
  }
  return parse(fmt::format("{:.6g}", value));
}

/// Of two tidy factors: a(bc) is abc, and (p/q)x is px/q.
Syntax tidy_product(const Syntax& left, const Syntax& right) {
  if (is(right, "*", 2))
    return tidy_product(tidy_product(left, right.arguments[0]), right.arguments[1]);
  if (is(left, "-", 1))
    return {Syntax::Kind::operation, "-", 0, {tidy_product(left.arguments[0], right)}};
  if (left.kind == Syntax::Kind::number && left.value == 1) return right;
  if (is(left, "/", 2) && left.arguments[1].kind == Syntax::Kind::number)
    return joined_by("/", tidy_product(left.arguments[0], right), left.arguments[1]);
  return joined_by("*", left, right);
}

/// if(a < 0, −a, a), which is what |a| is made of.
bool is_absolute_value(const Syntax& syntax) {
  if (syntax.kind != Syntax::Kind::call || syntax.text != "if") return false;
  const Syntax &test = syntax.arguments[0], &value = syntax.arguments[2];
  const Syntax negative{Syntax::Kind::operation, "-", 0, {value}};
  return to_text(test) == to_text(joined_by("<", value, {})) &&
         to_text(syntax.arguments[1]) == to_text(negative);
}

/// Collecting takes the square of the time, and no longer formula is shown.
bool is_small(const Formula& f) {
  constexpr std::size_t most_nodes = 150;
  return nodes({&f, 1}).size() <= most_nodes;
}

/// A polynomial that a recurrence has nested, by falling powers of its innermost bracket, such as
/// 2x − 1, or else of its variable. Nothing for any other formula.
std::optional<Formula> unnested(const Formula& f) {
  constexpr double highest_degree = 12;  // No more terms than that would fit on two lines.
  std::vector<Formula> sums = nodes({&f, 1});
  std::erase_if(sums, [](const Formula& g) { return g.op() != Op::add && g.op() != Op::subtract; });
  const std::set<std::string> names = variables(f);
  if (sums.size() < 2 || names.size() != 1) return std::nullopt;
  const std::string x = *names.begin();
  const double degree = degree_in(f, {x});
  if (degree > highest_degree) return std::nullopt;

  // With the bracket t = t₀ + slope · x, the coefficients are Taylor's at t = 0.
  const Formula t = degree_in(sums[0], {x}) == 1 ? sums[0] : Formula::variable(x);
  const auto at = [&](const Formula& g, double place) {
    return substitute(g, {{x, place}}).constant().value_or(NAN);
  };
  const double slope = at(derivative(t, x), 0), centre = -at(t, 0) / slope;
  Array coefficients(static_cast<Index>(degree) + 1);
  Formula term = f;
  for (Index k = 0; k < coefficients.size(); ++k) {
    coefficients(k) = at(term, centre);
    term = derivative(term, x) / (slope * static_cast<double>(k + 1));
  }
  if (!coefficients.allFinite()) return std::nullopt;
  constexpr double round_off = 1e-12;  // Of the largest term over a unit of t.
  const bool is_bracket = t.op() != Op::variable;
  const double noise = is_bracket ? round_off * coefficients.abs().maxCoeff() : 0;
  Formula sum;
  for (Index k = coefficients.size(); k-- > 0;) {
    if (std::abs(coefficients(k)) > noise)
      sum = sum + coefficients(k) * pow(collected(t), static_cast<double>(k));
  }
  return sum;
}

}  // namespace

Formula collected(const Formula& f) {
  if (!is_small(f)) return f;
  return rewrite(f, [](const Formula&, const Formula& now) {
    if (now.op() == Op::add || now.op() == Op::subtract) return simplified(now);
    if (now.op() == Op::multiply || now.op() == Op::divide) return PowerProduct(now).formula();
    return now;
  });
}

Syntax tidied(Syntax syntax) {
  if (syntax.kind == Syntax::Kind::number && std::isfinite(syntax.value))
    return rounded(syntax.value);
  std::vector<Syntax>& arguments = syntax.arguments;
  if (is_absolute_value(syntax)) return {Syntax::Kind::call, "abs", 0, {tidied(arguments[2])}};
  for (Syntax& argument : arguments) argument = tidied(std::move(argument));
  if (is(syntax, "*", 2)) return tidy_product(arguments[0], arguments[1]);
  if ((is(syntax, "+", 2) || is(syntax, "-", 2)) && drop_minus(arguments[1])) {
    syntax.text = syntax.text == "+" ? "-" : "+";
  }
  return syntax;
}

std::optional<Math> if_short(const Syntax& syntax) {
  constexpr int widest = 200;  // Two lines of a terminal.
  if (to_text(syntax).find("long formula") != std::string::npos) return std::nullopt;
  Math math = typeset(tidied(syntax));
  if (display_width(math.text) > widest) return std::nullopt;
  return math;
}

std::optional<Math> readable(const Formula& f) {
  if (f.location().source) return typeset(f.syntax());
  return is_small(f) ? if_short(collected(f).syntax()) : std::nullopt;
}

std::optional<Math> readable_basis_function(const Formula& f) {
  if (f.location().source) return readable(f);
  PowerProduct product(f);
  bool was_nested = false;
  for (PowerProduct::Power& power : product.powers) {
    const std::optional<Formula> plain = unnested(power.base);
    if (plain) was_nested = true;
    power.base = plain ? *plain : collected(power.base);
  }
  return was_nested && is_small(product.formula()) ? if_short(product.formula().syntax())
                                                   : readable(f);
}

Math or_too_long(const std::optional<Math>& math) {
  return math.value_or(words("a formula too long to show"));
}

}  // namespace ritzkit::dirichlet
