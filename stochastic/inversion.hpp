#pragma once

#include <ritzkit/stochastic/inverse/sample.hpp>
#include <ritzkit/stochastic/plan.hpp>
#include <ritzkit/stochastic/prediction/predictor.hpp>

/// The inverse problem: a posterior whose model solves a forward problem, on one basis or several.
namespace ritzkit::bayes {

/// The promise for a basis that we choose: its error moves no mean by so many standard deviations.
inline constexpr double most_forward_shift = 0.01;

/// A shift that shows in the two digits to which a mean and its spread are usually quoted.
inline constexpr double visible_shift = 0.1;

/// The posterior under one forward basis.
struct ForwardRow {
  std::shared_ptr<const Model> model;  ///< With that basis.
  SharedMap predicting;                ///< To what is read for predictions; null if there are none.
  std::optional<Row> answer;           ///< The best row of the methods, if they gave one.
  Value summary;                       ///< Of their comparison.
  bool trustworthy = false;  ///< As the posterior under this basis, however coarse that is.

  std::optional<double> gap;          ///< KL(this posterior ‖ the one under the best basis)
  std::optional<ForwardError> error;  ///< Against a reference; only for the last of a series.

  [[nodiscard]] const ForwardBasis& basis() const { return model->forward->basis; }
  [[nodiscard]] const SharedMap& map() const { return model->forward->map; }
};

struct Inversion {
  Comparison comparison;  ///< Under the best basis. Its summary lists the `rows` as "forward".
  std::vector<ForwardRow> rows;
  std::size_t best = 0;
  std::optional<PosteriorSample> sample;  ///< Under the best basis, if there is a density.
};

/// Runs the tasks on each basis that the forward problem names. If it names none, the basis grows
/// until it keeps the promise above, and the comparison is `unanswered` if none does. The promise
/// covers what the `predictor`, if there is one, reads off the solution.
[[nodiscard]] Inversion invert(const Model& model, const std::vector<Task>& tasks,
                               const Predictor* predictor, const Monitor& monitor,
                               std::uint64_t seed = 1);

}  // namespace ritzkit::bayes
