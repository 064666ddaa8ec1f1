#pragma once

#include <ritzkit/stochastic/model/law.hpp>

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace ritzkit::bayes {

inline constexpr Index most_new_rows = 1000;

/// The variable of a predicted distribution function. No user's name can be it.
inline constexpr const char* new_value = "new value #";

/// The element of a vector for a group that the data lack. It is drawn from the vector's prior.
struct NewEffect {
  std::string variable;
  Formula cdf;                   ///< In `new_value`, the parameters and the effects before it.
  std::optional<Spread> normal;  ///< If that is all that it is.
};

/// One quantity at one new row, given the parameters.
struct Conditional {
  std::vector<NewEffect> effects;
  Formula mean, variance;
  bool has_spread = true;  ///< Whether those two are known.
  std::optional<LogTails>
      tails;  ///< In `new_value`. Nothing for a derived name, which has no noise.
  bool discrete = false;
  bool confined = false;  ///< Between two finite ends, so that it has all moments.
  int moments = 2;        ///< How many of the first two its own tails allow.
};

/// What can be predicted: the outcome of a line with ~, or a name defined from predictors.
struct Target {
  std::string name;
  Statement line;
  Index rows = 1;                    ///< In the data.
  std::set<std::string> predictors;  ///< The data that it is computed from, row by row.
  std::set<std::string> indices;     ///< Those of them that pick an element of a vector.

  [[nodiscard]] bool is_censored() const;
};

/// Reads a model's lines again with new values in place of its predictors. A sum, a mean, a least
/// or a greatest value stays that of the data, so x − mean(x) is centred as it was in the fit.
class Predictor {
 public:
  /// Throws InputError if the problem's `predict` cannot be met.
  explicit Predictor(Problem problem);

  struct Asked {
    Target target;
    std::vector<Conditional> rows;
  };
  [[nodiscard]] const std::vector<Asked>& asked() const { return asked_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  [[nodiscard]] const std::vector<Observed>& new_data() const { return problem_.predict; }
  [[nodiscard]] const std::vector<Target>& targets() const { return targets_; }

  /// In the user's own parameters: none of its coordinates is changed.
  [[nodiscard]] const Model& model() const { return model_; }

  /// At row `row` of any new data. Throws InputError if they lack a predictor.
  [[nodiscard]] Conditional at(const Target& target, const std::vector<Observed>& data, Index row);

  /// A predictor as the data have it. Nothing for a matrix.
  [[nodiscard]] std::optional<DataColumn> observed(const std::string& name);
  [[nodiscard]] Array outcomes(const Target& target);

 private:
  class NewRow;
  void find_targets();
  void add_predictors(const Syntax& syntax, bool in_index, Target& target,
                      std::set<std::string>& seen);
  [[nodiscard]] Index check_new_data();
  void check_groups(const Observed& given, const Formula& old);
  void read_request();

  Problem problem_;
  Model model_;
  Names names_;
  Scope definitions_;  ///< The study's and the model's.
  std::vector<Target> targets_;
  std::set<std::string> indices_;  ///< The data that pick an element in any line, priors included.
  std::vector<Asked> asked_;
  std::set<std::string> used_;        ///< Of the new data.
  std::set<std::string> new_groups_;  ///< "a[Oslo]"
  std::vector<std::string> notes_;
};

}  // namespace ritzkit::bayes
