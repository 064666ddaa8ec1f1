#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/common/formula/products.hpp>
#include <ritzkit/common/variational/language.hpp>
#include <ritzkit/deterministic/inverse/separation.hpp>

#include <algorithm>

namespace ritzkit::dirichlet::inverse {
namespace {

constexpr std::size_t most_separated_terms = 256;

struct Separation {
  struct Product {
    Formula factor, field;
  };
  bool has_parameters = false, has_others = false;
  std::vector<Product> sum;  ///< Empty if there is none.
};

std::vector<Separation::Product> products_of(const Separation& a, const Separation& b) {
  std::vector<Separation::Product> all;
  if (a.sum.size() * b.sum.size() > most_separated_terms) return all;
  for (const auto& [factor, field] : a.sum) {
    for (const auto& [other, its_field] : b.sum) all.push_back({factor * other, field * its_field});
  }
  return all;
}

/// Sums of parameters are multiplied out too, so that a + (b − a)x has the factors of a and of b.
std::vector<Separation::Product> multiplied_out(const Formula& node,
                                                std::span<const Separation> of) {
  std::vector<Separation::Product> all;
  const auto add = [&](const Separation& part, const auto& change) {
    for (const auto& [factor, field] : part.sum) all.push_back({factor, change(field)});
  };
  const std::span arguments = node.arguments();
  if (std::ranges::any_of(of, [](const Separation& each) { return each.sum.empty(); })) return all;
  if (node.op() == Op::negate) {
    add(of[0], std::negate());
  } else if (node.op() == Op::add || node.op() == Op::subtract) {
    add(of[0], std::identity());
    add(of[1], [&](const Formula& g) { return node.op() == Op::add ? g : -g; });
  } else if (node.op() == Op::multiply) {
    all = products_of(of[0], of[1]);
  } else if (node.op() == Op::divide && !(of[1].has_parameters && of[1].has_others)) {
    const Formula inverse = 1 / arguments[1];
    all = products_of(of[0], {.sum = {of[1].has_parameters ? Separation::Product{inverse, 1}
                                                           : Separation::Product{1, inverse}}});
  } else if (node.op() == Op::select && !of[0].has_parameters) {
    add(of[1], [&](const Formula& g) { return select(arguments[0], g, 0); });
    add(of[2], [&](const Formula& g) { return select(arguments[0], 0, g); });
  }
  if (all.size() > most_separated_terms) all.clear();
  return all;
}

Separation separation_of(const Formula& node, std::span<const Separation> of) {
  Separation found{std::ranges::any_of(of, &Separation::has_parameters),
                   std::ranges::any_of(of, &Separation::has_others)};
  if (node.op() == Op::variable) {
    found.has_parameters = is_parameter(node.name());
    found.has_others = !found.has_parameters;
  }
  if (!found.has_parameters) {
    found.sum = {{1, node}};
    return found;
  }
  found.sum = multiplied_out(node, of);
  if (found.sum.empty() && !found.has_others) found.sum = {{node, 1}};
  return found;
}

}  // namespace

std::optional<std::vector<SeparatedTerm>> separated(const std::vector<Formula>& formulas) {
  std::vector<SeparatedTerm> terms;
  for (std::size_t i = 0; const Separation& each : fold<Separation>(formulas, separation_of)) {
    if (each.sum.empty()) return std::nullopt;
    for (const auto& [typed_factor, field] : each.sum) {
      if (field.is(0)) continue;
      const Formula factor = PowerProduct(typed_factor).formula();
      auto like = std::ranges::find_if(
          terms, [&](const SeparatedTerm& term) { return same_formula(term.factor, factor); });
      if (like == terms.end())
        like = terms.insert(like, {factor, std::vector<Formula>(formulas.size())});
      like->fields[i] = like->fields[i] + field;
    }
    ++i;
  }
  return terms;
}

}  // namespace ritzkit::dirichlet::inverse
