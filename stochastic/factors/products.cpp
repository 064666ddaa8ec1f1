#include <ritzkit/stochastic/factors/products.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/forward.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace ritzkit::bayes {
namespace {

/// Rows of a sum that is written out. Every update of a parameter in it then evaluates them all.
constexpr Index longest_written_sum = 10'000;

/// Takes the calls of sum() out of lines.
class SumRemover {
 public:
  explicit SumRemover(const Model& model) : model_(model), variables_(model.variables) {}

  [[nodiscard]] const Variables& variables() const { return variables_; }

  void add(const Line& line, std::vector<Line>& lines) {
    for (const std::string& name : ritzkit::variables(line.term)) {
      const Variable& variable = variables_.at(name);
      const Index k = variable.is_data() ? -1 : variable.inputs[0] - std::ssize(model_.coordinates);
      if (k < 0) continue;
      const Line& sum = model_.sums[k];
      if (line.rows == 1 && degree(line.term, {name}) == 1) {  // a + b Σ t = a + Σ b t
        add({substitute(line.term, {{name, 0}})}, lines);
        return add({derivative(line.term, name) * sum.term, sum.rows}, lines);
      }
      if (sum.rows > longest_written_sum) {
        throw SolveError(fmt::format(
            "{} has {} rows, and the energy is not linear in it. Use diagonal, or at most {} rows.",
            variable.label, sum.rows, longest_written_sum));
      }
      return add({substitute(line.term, {{name, written_out(sum, 0, sum.rows)}}), line.rows},
                 lines);
    }
    if (!line.term.is(0)) lines.push_back(line);
  }

 private:
  Formula written_out(const Line& sum, Index begin, Index end) {
    if (const Index middle = (begin + end) / 2; middle > begin)
      return written_out(sum, begin, middle) + written_out(sum, middle, end);
    std::map<std::string, Formula> in_row;
    for (const std::string& name : ritzkit::variables(sum.term)) {
      const Variable& variable = variables_.at(name);
      if (variable.is_data()) {
        in_row[name] = variable.values(variable.rows() == 1 ? 0 : begin);
      } else if (variable.rows() > 1) {
        const std::string element = "coordinate #" + std::to_string(variable.inputs[begin]);
        variables_[element].inputs = {variable.inputs[begin]};
        in_row[name] = Formula::variable(element);
      }
    }
    return substitute(sum.term, in_row);
  }

  const Model& model_;
  Variables variables_;
};

Formula in_free_coordinates(const Formula& f, const Model& model, const Variables& variables) {
  std::map<std::string, Formula> own;
  for (const std::string& name : ritzkit::variables(f)) {
    const Variable& variable = variables.at(name);
    if (!variable.is_data())
      own[name] = model.coordinates[variable.inputs[0]].bounds.own(Formula::variable(name));
  }
  return stabilise(substitute(f, own));
}

/// In a[home] − a[away] two unknowns may be one coordinate. Such rows become a line of their own.
void add_with_distinct_unknowns(Rows rows, std::vector<Rows>& lines) {
  const auto unknowns = static_cast<int>(rows.inputs.size());
  const auto input = [&](int k, int row) { return rows.input(k, row); };
  std::map<std::vector<int>, std::vector<int>> kinds;  // The first equal of each unknown → rows.
  std::vector<int> first(unknowns);
  for (int row = 0; row < rows.count; ++row) {
    for (int k = 0; k < unknowns; ++k) {
      for (first[k] = 0; input(first[k], row) != input(k, row);) ++first[k];
    }
    kinds[first].push_back(row);
  }
  for (const auto& [equal, chosen] : kinds) {
    Rows part = rows;
    std::map<std::string, Formula> merged;
    for (int k = 0; k < unknowns; ++k) {
      if (equal[k] != k) merged[rows.names[k]] = Formula::variable(rows.names[equal[k]]);
      if (rows.inputs[k].size() == 1) continue;
      part.inputs[k].clear();
      for (const int row : chosen) part.inputs[k].push_back(input(k, row));
    }
    part.term = substitute(rows.term, merged);
    part.count = std::ssize(chosen);
    part.data = rows.data(chosen, Eigen::all);
    lines.push_back(std::move(part));
  }
}

/// A formula with the unknowns in it.
struct Part {
  Formula formula;
  std::set<std::string> unknowns;
};

class Expansion {
 public:
  explicit Expansion(const std::set<std::string>& unknowns) : unknowns_(unknowns) {}

  /// Adds `outside` · f, where the two share no unknown.
  void add(const Formula& f, Product outside) {
    const std::span a = f.arguments();
    if (is_sum(f) && part(f).unknowns.size() > 1) {
      add(a[0], outside);
      if (f.op() == Op::subtract) outside.emplace_back(-1);
      return add(a[1], std::move(outside));
    }
    std::vector<Part> parts;
    add_factors(f, 1, parts);
    // Only one sum is multiplied out, so that the terms stay as few as the formula is long.
    const auto sum = std::ranges::find_if(
        parts, [](const Part& p) { return is_sum(p.formula) && p.unknowns.size() > 1; });
    for (auto p = parts.begin(); p != parts.end(); ++p) {
      if (p != sum) outside.push_back(p->formula);
    }
    if (sum != parts.end()) return add(sum->formula, std::move(outside));
    // All that has no unknown makes one piece.
    Product product{1};
    for (const Formula& piece : outside) {
      if (part(piece).unknowns.empty()) {
        product[0] = product[0] * piece;
      } else {
        product.push_back(piece);
      }
    }
    if (product[0].is(1) && product.size() > 1) product.erase(product.begin());
    products.push_back(std::move(product));
  }

  std::vector<Product> products;

 private:
  static bool is_sum(const Formula& f) { return f.op() == Op::add || f.op() == Op::subtract; }

  [[nodiscard]] Part part(const Formula& f) const {
    Part result{f, variables(f)};
    std::erase_if(result.unknowns, [&](const auto& name) { return !unknowns_.contains(name); });
    return result;
  }

  /// Multiplies the parts by a whole power of f. Those that share an unknown become one.
  void add_factors(const Formula& f, double power, std::vector<Part>& parts) const {
    const std::span a = f.arguments();
    if (f.op() == Op::multiply || f.op() == Op::divide) {
      add_factors(a[0], power, parts);
      return add_factors(a[1], f.op() == Op::divide ? -power : power, parts);
    }
    if (f.op() == Op::negate) {
      parts.push_back({std::pow(-1, power)});
      return add_factors(a[0], power, parts);
    }
    if (f.op() == Op::power && a[1].is(2)) return add_factors(a[0], 2 * power, parts);
    const Formula size = std::abs(power) == 1 ? f : pow(f, std::abs(power));
    Part joined = part(power > 0 ? size : 1 / size);
    std::erase_if(parts, [&](const Part& other) {
      const auto is_shared = [&](const std::string& name) {
        return joined.unknowns.contains(name);
      };
      if (std::ranges::none_of(other.unknowns, is_shared)) return false;
      joined.formula = joined.formula * other.formula;
      joined.unknowns.insert(other.unknowns.begin(), other.unknowns.end());
      return true;
    });
    parts.push_back(std::move(joined));
  }

  const std::set<std::string>& unknowns_;
};

}  // namespace

std::vector<Rows> plain_lines(const Model& model) {
  SumRemover remover(model);
  std::vector<Line> lines;
  for (const std::vector<Line>* group : {&model.prior, &model.likelihood}) {
    for (const Line& line : *group) {
      if (!uses_observables(model, line.term)) remover.add(line, lines);
    }
  }
  std::vector<Rows> plain;
  for (const Line& line : lines) {
    const Formula term = in_free_coordinates(line.term, model, remover.variables());
    add_with_distinct_unknowns(prepare({term, line.rows}, remover.variables()), plain);
  }
  return plain;
}

std::vector<Product> as_products(const Formula& f, const std::set<std::string>& unknowns) {
  Expansion expansion(unknowns);
  expansion.add(f, {});
  return std::move(expansion.products);
}

}  // namespace ritzkit::bayes
