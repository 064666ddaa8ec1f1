#pragma once

#include <ritzkit/stochastic/model/model.hpp>

#include <optional>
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

/// Rows of all coordinates in their own terms (see `Model::own`) → rows of θ.
[[nodiscard]] Points forward_parameters(const Model& model, const Points& own);

/// A formula that depends on the coordinates as the observables do: on the same ones, and with the
/// same degree. Its value means nothing.
[[nodiscard]] Formula stand_in_for_observables(const Model& model);

/// `f` with that in place of each observable.
[[nodiscard]] Formula without_observables(const Model& model, const Formula& f);

}  // namespace ritzkit::bayes
