#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/deterministic/problem/potential.hpp>
#include <ritzkit/deterministic/study/arrays.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

class PotentialArrays : public RowArrays {
 public:
  PotentialArrays(std::shared_ptr<const PosedProblem> problem, const Row& row)
      : problem_(std::move(problem)), phi_(std::dynamic_pointer_cast<const Potential>(row.trial)) {}

  [[nodiscard]] std::vector<std::string> variables() const override {
    return coordinates(problem_->domain);
  }

  [[nodiscard]] Points solution(const Points& points, const std::vector<std::string>& derivatives,
                                int mode) const override {
    if (points.cols() != dimension(problem_->domain)) {
      throw InputError(
          {}, fmt::format("the solution is a function of {}, but is given {}.",
                          fmt::join(variables(), ", "), counted(points.cols(), "coordinate")));
    }
    const std::shared_ptr<const Potential> phi = shape(mode);
    int order = 1;
    std::vector<Index> components;
    for (const std::string& axes : derivatives) {
      components.push_back(component(axes));
      order = std::max(order, static_cast<int>(axes.size()));
    }

    // Blocks keep the whole jet, which is seldom wanted, within the cache.
    constexpr Index block = 1 << 14;
    const double margin = typed_digits * diameter(problem_->domain);
    Points result = Points::Constant(points.rows(), std::ssize(components), NAN);
    for_chunks(points.rows(), block, [&](Index begin, Index end) {
      const Points all = points.middleRows(begin, end - begin);
      const std::vector<Index> rows = rows_inside(all, margin);
      if (rows.empty()) return;
      const Points inside = all(rows, Eigen::all);
      const Points jet = order == 1 ? phi->with_gradient(inside) : phi->jet(inside, order);
      result.middleRows(begin, end - begin)(rows, Eigen::all) = jet(Eigen::all, components);
    });
    return result;
  }

  [[nodiscard]] NamedMatrices matrices() const override {
    std::optional<Matrices> found = shape(1)->matrices();
    if (!found || found->stiffness.size() == 0) throw lacks("matrices");
    NamedMatrices named;
    named.emplace_back("stiffness", std::move(found->stiffness));
    if (found->mass.size() > 0) named.emplace_back("mass", std::move(found->mass));
    if (found->load.size() > 0) named.emplace_back("load", std::move(found->load));
    return named;
  }

 private:
  /// Of the domain: a point of the boundary that is typed to ten digits lies this close.
  static constexpr double typed_digits = 1e-9;

  [[nodiscard]] std::shared_ptr<const Potential> shape(int mode) const {
    if (!phi_) throw lacks("solution");
    if (mode == 1) return phi_;
    const Index modes = phi_->eigenvalues().size();
    if (mode >= 1 && mode <= modes) return phi_->mode(mode - 1);
    if (modes == 0) throw lacks("modes, for this is no eigenvalue problem");
    throw lacks(fmt::format("mode {}. Its modes count from 1 to {}", mode, modes));
  }

  /// The place in the jet of the derivative along these axes.
  [[nodiscard]] Index component(std::string axes) const {
    if (axes.empty()) return 0;
    std::ranges::sort(axes);
    const std::vector<std::string> jet = jet_variables(dimension(problem_->domain), highest_order);
    const auto found = std::ranges::find(jet, "u_" + axes);
    if (found != jet.end()) return found - jet.begin();
    throw InputError({}, fmt::format("\"{}\" is no derivative. Write up to {} of the letters {}.",
                                     axes, highest_order, fmt::join(variables(), ", ")));
  }

  /// A polynomial goes on beyond the domain. Elements on a user's mesh end with it, and find
  /// a point in it far faster than `contains` does.
  [[nodiscard]] std::vector<Index> rows_inside(const Points& points, double margin) const {
    const bool meshed = std::holds_alternative<Mesh>(problem_->domain);
    const std::vector<bool> inside =
        meshed ? std::vector(points.rows(), true) : contains(problem_->domain, points, margin);
    const Array sums = points.rowwise().sum();
    std::vector<Index> rows;
    rows.reserve(points.rows());
    for (Index i = 0; i < points.rows(); ++i) {
      if (inside[i] && std::isfinite(sums(i))) rows.push_back(i);
    }
    return rows;
  }

  std::shared_ptr<const PosedProblem> problem_;
  std::shared_ptr<const Potential> phi_;
};

}  // namespace

std::shared_ptr<const RowArrays> arrays_of(std::shared_ptr<const PosedProblem> problem,
                                           const Row& row) {
  return std::make_shared<PotentialArrays>(std::move(problem), row);
}

}  // namespace ritzkit::dirichlet
