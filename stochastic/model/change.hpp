#pragma once

#include <ritzkit/stochastic/model/model.hpp>

#include <string>
#include <vector>

namespace ritzkit::bayes {

/// New coordinates z in place of a declared scalar or vector θ, which is then derived from them.
/// Each coordinate has fixed bounds, so this is how a model holds an ordered vector, a simplex or
/// a bound that depends on a parameter, and how it leaves a funnel: θ = μ + τ z.
///
/// In the formulas a new coordinate is the variable with its name, "z[3]", and those that are
/// named as a vector are together the variable "z". A name may be that of an element of θ, and then
/// means the new coordinate.
struct Change {
  std::string parameter;                ///< As declared: "theta".
  std::vector<Coordinate> coordinates;  ///< They take its place, and may be fewer.
  Formula value;                        ///< θ(z), with a row for each element.
  Line log_jacobian;                    ///< ln |∂θ/∂z|
};

/// Rewrites every formula of the model. The posterior of θ and the evidence stay what they were.
/// A new coordinate becomes `auxiliary` unless it is an element of θ.
void change_coordinates(Model& model, const Change& change);

}  // namespace ritzkit::bayes
