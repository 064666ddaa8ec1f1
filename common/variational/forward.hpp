#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>
#include <ritzkit/common/core/error.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

/// Where the two sides meet. A *forward problem* has parameters θ, and a *forward map* y(θ) gives
/// numbers that are read off its solution. One side makes the map; the other puts it in a model,
/// to infer θ from measurements of y.
namespace ritzkit {

/// One number that is read off the solution.
struct Observable {
  enum Kind { point_value, output, eigenvalue } kind = point_value;
  std::vector<double> at;  ///< The point,
  int component = 0;       ///< and which component of the jet there: see `jet_variables`.
  int number = 0;          ///< Which output or eigenvalue, from 0.
  Location location;       ///< Where the model asks for it.
};

/// y at n values of θ, with the factorisations that its derivatives reuse. J is ∂y/∂θ.
///
/// Row i of an argument and of a result belongs to the i-th θ. If n is 1, an argument may have any
/// number of rows, which all belong to that θ. One thread at a time may use it.
class ForwardSolution {
 public:
  virtual ~ForwardSolution() = default;

  /// n × observables. A row is NaN where the problem has no solution, as with k ≤ 0.
  [[nodiscard]] virtual const Points& values() const = 0;

  [[nodiscard]] virtual Points tangent(const Points& v) = 0;  ///< J v
  [[nodiscard]] virtual Points adjoint(const Points& w) = 0;  ///< Jᵀ w

  /// Σₖ wₖ ∇²yₖ v
  [[nodiscard]] virtual Points curvature(const Points& w, const Points& v) = 0;
};

/// A forward problem on one basis. All that does not depend on θ is set up. Threads may share it.
class ForwardMap {
 public:
  virtual ~ForwardMap() = default;

  /// So many values of θ cost little more than one, in the vector lanes.
  static constexpr Index lanes = 8;

  /// At each row of `theta`. Its memory grows with the rows, so give it `lanes` at a time.
  [[nodiscard]] virtual std::unique_ptr<ForwardSolution> solve(const Points& theta) const = 0;

  [[nodiscard]] virtual Index unknowns() const = 0;  ///< As a row of that method counts them.
  [[nodiscard]] virtual Index free_unknowns() const = 0;
  [[nodiscard]] virtual double cost() const = 0;  ///< Roughly the operations for one θ.

  /// Whether y = y(0) + J θ with one J, and there is a solution for every θ.
  [[nodiscard]] virtual bool is_linear() const = 0;
};

/// For a map that changes only how another one solves.
class WrappedMap : public ForwardMap {
 public:
  explicit WrappedMap(std::shared_ptr<const ForwardMap> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] Index unknowns() const override { return inner_->unknowns(); }
  [[nodiscard]] Index free_unknowns() const override { return inner_->free_unknowns(); }
  [[nodiscard]] double cost() const override { return inner_->cost(); }
  [[nodiscard]] bool is_linear() const override { return inner_->is_linear(); }

 protected:
  std::shared_ptr<const ForwardMap> inner_;
};

/// The observables at any number of rows of θ, on all threads.
[[nodiscard]] Points observe(const ForwardMap& map, const Points& theta);

/// A method and a size of its basis.
struct ForwardBasis {
  std::string series;  ///< "ritz", "fem Q1"
  std::string label;   ///< "ritz, degree 4"

  /// The rows of `typical` are likely values of θ, by which a rule may be fitted to the data; there
  /// may be none. Throws InputError for an observable that cannot be had.
  std::function<std::shared_ptr<const ForwardMap>(const std::vector<Observable>&,
                                                  const Points& typical)>
      discretise;

  /// The observables at one θ by other means, and far more accurately than this basis gives them.
  /// Nothing if they could not be found and checked.
  std::function<std::optional<Vector>(const std::vector<Observable>&, const Vector& theta,
                                      const std::stop_token&)>
      reference;
};

/// A problem with parameters, and the bases on which it can be solved.
struct ForwardProblem {
  /// The entries of θ, by their names in the model: "b", "u[3]". Only those that it has.
  std::vector<std::string> parameters;

  std::string unknown = "phi";
  int dimension = 1;
  std::vector<std::string> outputs;  ///< Their names.
  int modes = 0;                     ///< How many eigenvalues it has.

  /// Those that the user named, each series from small to large.
  std::vector<ForwardBasis> named;

  /// If there are none: ever more accurate ones from level 0, and nothing past the largest.
  std::function<std::optional<ForwardBasis>(int level)> automatic;

  Location location;
};

}  // namespace ritzkit
