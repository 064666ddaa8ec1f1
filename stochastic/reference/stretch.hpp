#pragma once

#include <ritzkit/stochastic/peaks/survey.hpp>

namespace ritzkit::bayes {

/// Coordinates t with u = m + c sinh((t − m) / c) for the parameters that have no variance, and
/// t = u for the others. A chain would take very long to return from such a tail, and in t it is
/// exponential.
class Stretch {
 public:
  /// For these of the model's coordinates, in this order.
  Stretch(const Model& model, const Survey& survey, const std::vector<int>& coordinates);

  [[nodiscard]] Points expand(Points t) const;    ///< u
  [[nodiscard]] Points compress(Points u) const;  ///< t
  [[nodiscard]] Normal compress(Normal normal) const;

  /// The energy over t and its gradient, from those over u.
  [[nodiscard]] Jet pull_back(const std::function<Jet(const Points&)>& energy,
                              const Points& t) const;

 private:
  struct Axis {
    Index column;
    double centre, scale;
  };
  std::vector<Axis> axes_;
};

}  // namespace ritzkit::bayes
