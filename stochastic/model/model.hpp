#pragma once

#include <ritzkit/stochastic/model/bounds.hpp>
#include <ritzkit/stochastic/model/problem.hpp>

#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace ritzkit::bayes {

inline constexpr int most_parameters = 10'000;
inline constexpr int most_actions = 100;

struct Distribution;

/// One scalar unknown: a parameter, an action, or what stands in for a parameter (see change.hpp).
struct Coordinate {
  std::string name;  ///< "mu", "z[3]"
  Bounds bounds;
  bool auxiliary = false;  ///< It is none of the user's parameters, and is not reported.
  bool has_prior = false;
  bool is_scale = false;                         ///< It alone sets the spread of some data.
  bool is_log_scale = false;                     ///< Its exponential alone sets a spread.
  std::optional<double> start, start_sd, guess;  ///< In the user's coordinates.

  [[nodiscard]] std::string declared() const { return name.substr(0, name.find('[')); }  ///< "z"

  /// Whether its free coordinate is a logarithm or a logit, in which 1 is a long step in any units.
  [[nodiscard]] bool is_logarithm() const { return bounds.any() || is_log_scale; }

  /// Whether a prior or two bounds give it a finite range.
  [[nodiscard]] bool confined() const {
    return has_prior || std::isfinite(bounds.upper - bounds.lower);
  }
};

/// The input that stands for the first observable of a forward problem. It lies beyond all sums,
/// because both are met in any order as a model is read.
inline constexpr int first_observable = 1 << 30;

/// What a variable in a model's formulas stands for, row by row: numbers, or inputs. The inputs
/// are the coordinates, then the model's sums, then the observables of its forward problem. A
/// single entry serves every row.
struct Variable {
  std::string label;  ///< As the user knows it.
  Array values;
  std::vector<int> inputs;
  bool text = false;  ///< The numbers only count groups, so they may serve as an index alone.
  Index columns = 0;  ///< Of a matrix, whose rows follow each other in `values`.

  [[nodiscard]] bool is_data() const { return inputs.empty(); }
  [[nodiscard]] bool is_observable() const { return !is_data() && inputs[0] >= first_observable; }
  [[nodiscard]] Index rows() const { return is_data() ? values.size() : std::ssize(inputs); }
};
using Variables = std::map<std::string, Variable>;

/// The variable that stands for the sum with this input.
[[nodiscard]] inline std::string sum_name(int input) { return "sum #" + std::to_string(input); }

/// Σ term over the rows.
struct Line {
  Formula term;
  Index rows = 1;

  /// The term is −ln |∂θ/∂z| of a change of coordinates. A mode in θ leaves it out.
  bool is_jacobian = false;

  /// Set for `outcome ~ distribution(arguments)`, if that is scalar and not wrapped.
  const Distribution* distribution = nullptr;
  Formula outcome;
  std::vector<Formula> arguments;
};

/// A name defined from parameters. Its formula has no rows.
struct Derived {
  std::string name;
  Formula formula;
};

/// A number that the user asked about.
struct Reported {
  std::string name;  ///< "a[2]", its key in the results.
  int quantity = 0;  ///< Its place among the `dimension` coordinates and then the derived names.
};

/// Outcomes whose probability the evidence is.
struct Outcomes {
  std::string label;
  Array values;
  bool discrete = false;  ///< Their density is a probability.
  Array censoring;        ///< By row, or one for all: 0, or ±1 where a value is only a bound.
};

/// What decides whether the evidence can be set against that of another model.
struct Comparability {
  std::vector<std::string> improper;  ///< Parameters with neither a prior nor two bounds.
  std::vector<Outcomes> samples;

  /// ln ∫ prior, which is not 0 where bounds cut a prior off. Nothing if it has no closed form.
  std::optional<double> log_prior_mass;
};

/// A forward problem as a node of a model: coordinates → θ → observables y. See forward.hpp.
struct Forward {
  std::shared_ptr<const ForwardProblem> problem;
  std::vector<Observable> observables;  ///< No two are the same.
  std::vector<Formula> theta;           ///< The problem's `parameters`. They have no rows.

  ForwardBasis basis;
  Points typical;                         ///< Rows of θ, for `basis.discretise`.
  std::shared_ptr<const ForwardMap> map;  ///< What that gave.
};

/// A problem that has passed its checks, as formulas in its coordinates.
struct Model {
  int dimension = 0;                    ///< The number of random coordinates.
  std::vector<Coordinate> coordinates;  ///< Those, then the actions.
  std::vector<Reported> parameters;     ///< The user's own, in the order of their declarations.
  Variables variables;
  std::vector<Line> sums;        ///< The calls of sum(); each may use those before it.
  std::vector<Line> prior;       ///< These two add up to −ln p.
  std::vector<Line> likelihood;  ///< With the problem's `energy`.
  std::vector<Derived> derived;  ///< With the parameters that are no coordinates.

  std::optional<Forward> forward;  ///< If the model asks anything of a forward problem.

  /// The names of the elements of each vector that has one for each group of a text column.
  std::map<std::string, std::vector<std::string>> groups;

  std::vector<Statement> statements;
  bool reference = true;
  bool one_peak = true;        ///< A generalised linear model, with one peak given its scales.
  bool surely_proper = false;  ///< The priors are a density, and there is no `energy`.
  Comparability comparability;
  Index rows_left_out = 0;  ///< For a missing value.
  std::vector<std::string> notes;
  Location location;

  [[nodiscard]] int actions() const { return static_cast<int>(coordinates.size()) - dimension; }
  [[nodiscard]] bool has_start() const;

  /// The parameters, then the other derived quantities.
  [[nodiscard]] std::vector<Reported> reported() const;

  /// A quantity's name as people read it: "a[Mech]" for "a[2]".
  [[nodiscard]] std::string label(const std::string& name) const;

  [[nodiscard]] bool bounded() const;  ///< Whether any parameter has a bound.

  /// Whether a parameter that is no scale has neither a prior nor two bounds.
  [[nodiscard]] bool has_flat_location() const;

  /// Throws InputError if the formula has a variable that is no parameter or action.
  void require_coordinates(const Formula& f) const;

  /// The variables that are not data.
  [[nodiscard]] std::set<std::string> unknowns() const;

  /// How many inputs there are, and the place of each if they are counted without a gap.
  [[nodiscard]] int input_count() const;
  [[nodiscard]] int place_of(int input) const;

  /// Rows of the first so many coordinates, from free to the user's own and back.
  [[nodiscard]] Points own(Points free) const;
  [[nodiscard]] Points free(Points own) const;
  [[nodiscard]] Points own(const Points& parameters, const Vector& actions) const;
  [[nodiscard]] Vector free_actions(Vector own) const;
  [[nodiscard]] Array log_jacobian(const Points& free) const;  ///< ln |∂θ/∂u|
};

/// A new variable of the model, or the number itself if it is a single one. The `key` is made
/// unique unless it is that of the same input.
[[nodiscard]] Formula add_variable(Model& model, std::string key, Variable variable);
[[nodiscard]] Formula add_data(Model& model, Array values);

/// The formula whose row i is row `chosen[i]` of `f`.
[[nodiscard]] Formula pick(Model& model, const Formula& f, const std::vector<int>& chosen);

/// Bounds on a formula, over all rows and all values that the coordinates may take.
[[nodiscard]] Bounds range_of(const Model& model, const Formula& f);

/// Rows of all coordinates in their own terms → a column for each of the user's parameters.
[[nodiscard]] Points parameter_values(const Model& model, const Points& own);

/// One coordinate or derived quantity in its own terms, at rows of free coordinates.
[[nodiscard]] Array quantity_values(const Model& model, int quantity, const Points& u,
                                    const Vector& actions);

/// Throws InputError for all that is wrong with the problem and can be seen without solving it.
[[nodiscard]] Model pose(const Problem& problem);

/// The same without the lines for the data.
[[nodiscard]] Model pose_prior(const Problem& problem);

}  // namespace ritzkit::bayes
