#pragma once

#include <ritzkit/stochastic/sparse/sparse_normal.hpp>

namespace ritzkit::bayes {

/// Where a posterior has its mass, and a rough Gaussian there.
struct Centre {
  SparseNormal normal;
  double log_mass = 0;   ///< Of the Gaussian's part of the posterior, roughly.
  bool regular = false;  ///< Whether the precision is the energy's own, with nothing added.
};

/// The mode of a hierarchy is a poor guide: it lies in the neck of a funnel, or there is none.
/// So this minimises the energy's mean over the effects' spread given the global scales, and
/// renews that spread at each step, as the EM algorithm does. It ends at the mode of the scales'
/// marginal density. The energy must be finite at the start. If its Hessian is dear and there are
/// no scales, the start is kept, and should be a mode.
[[nodiscard]] Centre find_centre(const Model& model, const Energy& energy, const Sparsity& sparsity,
                                 const Vector& start);

/// The least energy with all logarithms held where they are in `start`: a start for `find_centre`
/// that is in the right units.
[[nodiscard]] Vector given_scales(const Model& model, const Energy& energy,
                                  const Sparsity& sparsity, Vector start);

}  // namespace ritzkit::bayes
