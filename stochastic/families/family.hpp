#pragma once

#include <ritzkit/stochastic/families/methods.hpp>
#include <ritzkit/stochastic/families/posterior.hpp>

#include <any>
#include <functional>
#include <vector>

namespace ritzkit::bayes {

using Sizes = std::vector<int>;

/// A method's limits, for one model. The checks throw InputError.
struct Limits {
  const Model& model;
  const char* method;
  Location location;

  [[noreturn]] void fail(const std::string& what) const;
  void parameters(int most, const char* instead) const;

  /// Sorts the sizes, and refuses one below `least` or past the last that `fits`.
  void sizes(const char* key, Sizes& sizes, int least, const std::function<bool(int)>& fits) const;
};

/// All that there is to a method besides its options. Its own file defines it, and methods.hpp
/// lists it. A study's keys are the names of the options, and its texts for the report are in
/// study/derivations.cpp.
template <class Options>
struct Family {
  const char* name;  ///< As in a study.

  /// Adds the rows to a series that has its method and label.
  Series (*fit)(const Posterior&, const Options&, Series);

  /// Fills in the default sizes, and checks the limits.
  void (*plan)(Options&, const Limits&) = nullptr;

  const char* title = "";  ///< See `Series`.
};

[[nodiscard]] Series empty_series(const Method& method);

/// Whether a series is that of one of these methods.
template <class... Options>
[[nodiscard]] bool is_of(const Series& series) {
  const Method& method = std::any_cast<const Method&>(series.kind);
  return (std::holds_alternative<Options>(method) || ...);
}

/// The method's series at the posterior's actions. Throws SolveError.
[[nodiscard]] Series fit(const Posterior& posterior, const Method& method);

}  // namespace ritzkit::bayes
