#pragma once

#include <ritzkit/stochastic/model/energy.hpp>

namespace ritzkit::bayes {

/// Points in the free coordinates, with the energy at each.
struct Candidates {
  Points u;
  Array energy;

  [[nodiscard]] Index size() const { return energy.size(); }
  [[nodiscard]] Candidates pick(const std::vector<int>& rows) const {
    return {u(rows, Eigen::all), energy(rows)};
  }
  [[nodiscard]] std::vector<int> lowest_first() const;  ///< The rows with a finite energy.
  void append(const Candidates& more);
  void keep_lower(const Candidates& rivals);  ///< Row by row.
};

/// The energy with the linear parameters at their best, which one Newton step finds (variable
/// projection). That takes them out of a search, and straightens the valleys of the rest. All
/// points of a call are evaluated together.
class Profile {
 public:
  Profile(const Model& model, const Energy& energy);

  [[nodiscard]] const std::vector<int>& linear() const { return linear_; }

  /// Moves the linear parameters, but for the one that is `held`, where that lowers the energy.
  [[nodiscard]] Candidates operator()(Points u, std::optional<int> held = {});

  /// The same, with each scale moved to about its best too, so that the points can be compared.
  [[nodiscard]] Candidates with_scales(Points u);

  /// Takes the points near their minima by Levenberg and Marquardt's damped Newton steps. Those
  /// that are slow and high are left on the way.
  [[nodiscard]] Candidates descend(Candidates points);

  /// Roughly the operations for one point's profile, for one step of its descent, and so far.
  [[nodiscard]] double point_cost() const;
  [[nodiscard]] double step_cost() const;
  [[nodiscard]] double spent() const { return spent_; }

 private:
  [[nodiscard]] Points solve_linear(const Points& u, const std::vector<int>& linear) const;
  [[nodiscard]] std::vector<int> step(Candidates& points, Array& damping,
                                      const std::vector<int>& active);

  const Model& model_;
  const Energy& energy_;
  std::vector<int> linear_;
  std::optional<Energy> own_;  ///< Over the user's coordinates, if a linear parameter has a bound.
  double spent_ = 0;
};

/// The second derivative in some of the coordinates, laid out like `Energy::hessians`, and the
/// gradient in those.
struct Block {
  Points gradient, hessians;

  Block(const Energy& energy, const Points& x, const std::vector<int>& coordinates);
  [[nodiscard]] Matrix hessian(Index point) const;
};

}  // namespace ritzkit::bayes
