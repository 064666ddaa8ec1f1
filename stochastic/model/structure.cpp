#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/model/structure.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

std::vector<Formula> terms_of(std::initializer_list<const std::vector<Line>*> groups) {
  std::vector<Formula> terms;
  for (const std::vector<Line>* lines : groups) {
    for (const Line& line : *lines) terms.push_back(line.term);
  }
  return terms;
}

/// A sum has the degree of its term, which may therefore stand for it. So may θ for an observable.
/// The density ends where a nonlinear forward problem has no solution, whatever the terms are.
std::vector<Formula> without_sums(const Model& model, std::vector<Formula> terms) {
  if (model.forward) terms.push_back(stand_in_for_observables(model));
  for (Formula& term : terms) term = without_observables(model, term);
  if (model.sums.empty()) return terms;
  std::map<std::string, Formula> sums;
  for (int input = static_cast<int>(model.coordinates.size()); const Line& sum : model.sums) {
    sums.emplace(sum_name(input++), substitute(without_observables(model, sum.term), sums));
  }
  for (Formula& term : terms) term = substitute(term, sums);
  return terms;
}

/// The variables that stand for any of the coordinates, in any row.
std::set<std::string> variables_for(const Model& model, const std::vector<int>& coordinates) {
  std::set<std::string> names;
  for (const auto& [name, variable] : model.variables) {
    if (std::ranges::find_first_of(variable.inputs, coordinates) != variable.inputs.end())
      names.insert(name);
  }
  return names;
}

int highest_degree(const Model& model, const std::vector<Formula>& terms,
                   const std::vector<int>& coordinates) {
  const std::set<std::string> names = variables_for(model, coordinates);
  int highest = 0;
  for (const Formula& term : terms) highest = std::max(highest, degree(term, names));
  return highest;
}

/// The parameters by declaration, longest vector first.
std::vector<std::vector<int>> declarations(const Model& model) {
  std::vector<std::vector<int>> groups;
  for (int j = 0; j < model.dimension; ++j) {
    if (j == 0 || model.coordinates[j].declared() != model.coordinates[j - 1].declared())
      groups.emplace_back();
    groups.back().push_back(j);
  }
  std::ranges::stable_sort(groups, std::greater(), &std::vector<int>::size);
  return groups;
}

/// Takes each declaration that `keeps` the set admissible: whole, or else element by element.
std::vector<int> greedy_set(
    const Model& model,
    const std::function<bool(const std::vector<int>& all, const std::vector<int>& added)>& keeps) {
  constexpr std::size_t longest_list = 16;  // The elements of a longer vector all play one part.
  std::vector<int> chosen;
  const auto take = [&](const std::vector<int>& added) {
    std::vector<int> all = chosen;
    all.insert(all.end(), added.begin(), added.end());
    const bool taken = keeps(all, added);
    if (taken) chosen = all;
    return taken;
  };
  for (const std::vector<int>& group : declarations(model)) {
    if (take(group) || group.size() == 1 || group.size() > longest_list) continue;
    for (const int j : group) take({j});
  }
  std::ranges::sort(chosen);
  return chosen;
}

/// Of a part of a formula.
struct Bump {
  std::map<int, double> centre;
  bool has_exponential = false;
};

/// Where parameter ± other is zero, if the other is a number or has one for each element.
std::map<int, double> zero_of(const Model& model, const Formula& parameter, const Formula& other,
                              double sign) {
  if (parameter.op() != Op::variable) return {};
  const std::vector<int>& inputs = model.variables.at(parameter.name()).inputs;
  Array values;
  if (other.constant()) values = Array::Constant(std::ssize(inputs), *other.constant());
  if (other.op() == Op::variable) values = model.variables.at(other.name()).values;
  std::map<int, double> zero;
  for (Index i = 0; i < values.size() && values.size() == std::ssize(inputs); ++i)
    zero.emplace(inputs[i], -sign * values(i));
  return zero;
}

}  // namespace

std::vector<int> gaussian_parameters(const Model& model) {
  const std::vector<Formula> terms =
      without_sums(model, terms_of({&model.prior, &model.likelihood}));
  return greedy_set(model, [&](const std::vector<int>& all, const std::vector<int>& added) {
    return !model.coordinates[added[0]].bounds.any() && highest_degree(model, terms, all) <= 2;
  });
}

std::vector<int> linear_parameters(const Model& model) {
  const std::vector<Formula> terms = without_sums(model, terms_of({&model.likelihood}));
  const std::vector<int> gaussian = gaussian_parameters(model);
  return greedy_set(model, [&](const std::vector<int>& all, const std::vector<int>& added) {
    return highest_degree(model, terms, all) <= 2 &&
           (highest_degree(model, terms, added) == 2 || std::ranges::includes(gaussian, added));
  });
}

std::vector<int> all_but(const std::vector<int>& excluded, int count) {
  std::vector<int> others;
  for (int j = 0; j < count; ++j) {
    if (std::ranges::count(excluded, j) == 0) others.push_back(j);
  }
  return others;
}

bool oscillates(const Model& model, int coordinate) {
  const std::set<std::string> names = variables_for(model, {coordinate});
  return std::ranges::any_of(
      nodes(without_sums(model, terms_of({&model.prior, &model.likelihood}))),
      [&](const Formula& f) {
        return (f.op() == Op::sin || f.op() == Op::cos || f.op() == Op::tan) &&
               degree(f, names) > 0;
      });
}

std::set<std::map<int, double>> centres_of_bumps(const Model& model) {
  std::set<std::map<int, double>> centres;
  const auto rule = [&](const Formula& f, std::span<const Bump> parts) {
    const bool is_sum = f.op() == Op::add || f.op() == Op::subtract;
    Bump whole{.has_exponential = f.op() == Op::exp};
    if (is_sum) {
      const double sign = f.op() == Op::add ? 1 : -1;
      whole.centre = zero_of(model, f.arguments()[0], f.arguments()[1], sign);
      whole.centre.merge(zero_of(model, f.arguments()[1], f.arguments()[0], sign));
    }
    for (const Bump& part : parts) {
      if (is_sum && part.has_exponential && !part.centre.empty()) centres.insert(part.centre);
      whole.centre.insert(part.centre.begin(), part.centre.end());
      whole.has_exponential = whole.has_exponential || part.has_exponential;
    }
    return whole;
  };
  fold<Bump>(without_sums(model, terms_of({&model.likelihood})), rule);
  return centres;
}

}  // namespace ritzkit::bayes
