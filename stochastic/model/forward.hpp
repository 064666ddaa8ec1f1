#pragma once

#include <ritzkit/stochastic/model/model.hpp>

#include <optional>
#include <stop_token>
#include <vector>

/// What a model has to do with its forward problem.
namespace ritzkit::bayes {

/// A name of a model that a forward problem may use.
struct DeclaredName {
  Text name;
  std::optional<int> length;  ///< Of a vector, whose entries are "u[1]", "u[2]", …
  bool is_defined = false;    ///< By a line `name = formula`; or else it is a parameter or action.
};

/// The parameters, the actions, and the defined names that need no forward problem. The problem's
/// own `forward` is not looked at. Throws InputError for wrong data or declarations.
[[nodiscard]] std::vector<DeclaredName> declared_names(Problem problem);

/// The model, which has a `forward`, with that discretised on this basis. The rows of `typical`
/// are likely values of θ. Predictions use the same basis. Throws InputError.
[[nodiscard]] Model with_forward_basis(Model model, ForwardBasis basis, Points typical = {});

/// The same on the first basis that is named, or else on the smallest automatic one. A model
/// without a `forward` stays as it is.
[[nodiscard]] Model with_first_basis(Model model);

/// The model, which has a `forward`, with a map that throws Cancelled once a stop is requested.
[[nodiscard]] Model interruptible(Model model, std::stop_token stop);

/// Rows of all coordinates in their own terms (see `Model::own`) → rows of θ.
[[nodiscard]] Points forward_parameters(const Model& model, const Points& own);

/// Whether the model has a forward map that may have no solution for some θ.
[[nodiscard]] bool may_lack_a_solution(const Model& model);

/// At how many points of a posterior the observables can be had in some seconds: never so few that
/// their mean is off by more than a thirtieth of their spread, and any number if there are none.
[[nodiscard]] Index affordable_points(const Model& model);

/// Whether the formula has an observable, itself or in a sum.
[[nodiscard]] bool uses_observables(const Model& model, const Formula& f);

/// The coordinates that the formulas depend on, also by way of sums and observables. Ascending.
[[nodiscard]] std::vector<int> coordinates_behind(const Model& model,
                                                  std::vector<Formula> formulas);

/// For each coordinate, whether it is an element of a vector that θ depends on. Such a value of a
/// field may be a logarithm and touch every other parameter, and still is no scale of anything.
[[nodiscard]] std::vector<bool> field_coordinates(const Model& model);

/// A formula that depends on the coordinates as the observables do: on the same ones, and with the
/// same degree. Its value means nothing.
[[nodiscard]] Formula stand_in_for_observables(const Model& model);

/// `f` with that in place of each observable.
[[nodiscard]] Formula without_observables(const Model& model, const Formula& f);

}  // namespace ritzkit::bayes
