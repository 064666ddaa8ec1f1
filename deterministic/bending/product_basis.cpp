#include <ritzkit/deterministic/bending/admissible.hpp>
#include <ritzkit/deterministic/bending/basis.hpp>
#include <ritzkit/deterministic/bending/product_trial.hpp>
#include <ritzkit/deterministic/problem/data.hpp>

#include <algorithm>
#include <map>

namespace ritzkit::dirichlet::bending {
namespace {

std::vector<Formula> products_of(const std::vector<Line>& lines) {
  std::vector<Formula> all{1};
  for (std::size_t a = 0; a < lines.size(); ++a) {
    const Formula x = Formula::variable(position_variables(2)[a]);
    std::vector<Formula> more;
    for (Index i = 0; i < lines[a].size(); ++i) {
      const Formula factor = lines[a].function(i, x);
      for (const Formula& before : all) more.push_back(before * factor);
    }
    all = std::move(more);
  }
  return all;
}

/// All products of one function along each axis.
class ProductBasis : public TrialBasis {
 public:
  ProductBasis(const Formula& lift, std::vector<Line> lines)
      : TrialBasis(lift, static_cast<int>(lines.size())), lines_(std::move(lines)) {}

  [[nodiscard]] Index size() const override {
    return lines_.size() == 1 ? lines_[0].size() : lines_[0].size() * lines_[1].size();
  }

  [[nodiscard]] Written written() const override {
    return size() <= most_written ? Written{products_of(lines_)} : Written{};
  }

  [[nodiscard]] std::unique_ptr<SampledTrial> at(const Points& points) const override {
    return sample_product(lines_, points, lift_at(points, bending_order), bending_order);
  }

  [[nodiscard]] Matrix combine(const Points& points, const Matrix& coefficients,
                               int order) const override {
    const Index n = points.rows(), components = jet_size(static_cast<int>(lines_.size()), order);
    std::map<std::pair<Index, Index>, std::vector<Index>> by_cell;
    for (Index i = 0; i < n; ++i) {
      const double last = points(i, points.cols() - 1);
      by_cell[{lines_.front().cell_of(points(i, 0)), lines_.back().cell_of(last)}].push_back(i);
    }
    const std::vector<Vector> columns(coefficients.colwise().begin(), coefficients.colwise().end());
    Matrix all(n * components, coefficients.cols());
    for (const auto& [cell, rows] : by_cell) {
      const auto sampled = sample_product(lines_, points(rows, Eigen::all),
                                          Points::Zero(std::ssize(rows), components), order);
      for (Index j = 0; j < all.cols(); ++j)
        Points::Map(all.col(j).data(), n, components)(rows, Eigen::all) = sampled->jet(columns[j]);
    }
    return all;
  }

 protected:
  [[nodiscard]] int degree() const {
    return std::max(lines_.front().degree(), lines_.back().degree());
  }

  std::vector<Line> lines_;
};

class GlobalProducts : public ProductBasis {
 public:
  /// `shown` is empty, or else the lines as they are written.
  GlobalProducts(const Formula& lift, std::vector<Line> lines, std::vector<Line> shown)
      : ProductBasis(lift, std::move(lines)), shown_(std::move(shown)) {}

  [[nodiscard]] Written written() const override {
    return shown_.empty() ? ProductBasis::written() : Written{products_of(shown_), false};
  }

  [[nodiscard]] FunctionalRule rule(const PosedProblem& problem, int level) const override {
    FunctionalRule found = global_rule(problem, lift(), {.points = degree() + 1}, level);
    const auto is_aligned = [](const Formula& each) { return variables(each).size() < 2; };
    if (lines_.size() == 2 && std::ranges::all_of(data_switches(all_terms(problem)), is_aligned))
      found.rule.blocks = {found.rule.inside.size()};  // It is one grid.
    return found;
  }

 private:
  std::vector<Line> shown_;
};

class HermiteElements : public ProductBasis {
 public:
  using ProductBasis::ProductBasis;

  [[nodiscard]] FunctionalRule rule(const PosedProblem& problem, int level) const override {
    return cell_rule(problem, mesh(), degree(), level);
  }

  [[nodiscard]] Index size_with_restrained() const override {
    Index all = 1;
    for (const Line& line : lines_) all *= (std::ssize(line.nodes()) - 1) * (degree() - 1) + 2;
    return all;
  }

  [[nodiscard]] Grid mesh() const override {
    Grid grid;
    for (const Line& line : lines_) grid.push_back(line.nodes());
    return grid;
  }
};

}  // namespace

SharedBasis product_basis(const PosedProblem& problem, const Formula& lift, Family solved,
                          Family written, int count) {
  const int d = dimension(problem.domain);
  const bool shown_apart = written != solved && std::pow(count, d) <= most_written;
  std::vector<Line> lines, shown;
  for (int axis = 0; axis < d; ++axis) {
    lines.push_back(global_line(span_along(problem, axis), solved, count));
    if (shown_apart) shown.push_back(global_line(span_along(problem, axis), written, count));
  }
  return std::make_shared<GlobalProducts>(lift, std::move(lines), std::move(shown));
}

SharedBasis hermite_basis(const PosedProblem& problem, const Grid& grid, int degree) {
  std::vector<Line> lines;
  for (int axis = 0; axis < std::ssize(grid); ++axis)
    lines.push_back(hermite_line(span_along(problem, axis), grid[axis], degree));
  const Formula lift =
      grid.size() == 1 ? hermite_lift(span_along(problem, 0), grid[0]) : default_lift(problem);
  return std::make_shared<HermiteElements>(lift, std::move(lines));
}

}  // namespace ritzkit::dirichlet::bending
