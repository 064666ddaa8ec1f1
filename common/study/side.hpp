#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/common/variational/ladder.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace ritzkit {

class RowArrays;

/// What the user asked of a run, beyond its problems.
struct Request {
  bool figures = true;
  bool fields = false;                ///< VTU files.
  std::optional<std::uint64_t> seed;  ///< For every chain of MCMC.
};

/// A problem and its methods at one swept value, after all the checks that need no solve.
struct Case {
  /// Its series have the same labels at every value.
  std::function<Comparison(const Monitor&)> solve;

  /// The statement, derivations, findings, tables and figures of that solve.
  std::function<Section(const Comparison&)> present;

  /// Notes what the next value or the conclusion needs. Cases are remembered in their order.
  /// `where` reads "k = 2", and is empty if nothing is swept.
  std::function<void(const Comparison&, const std::string& where)> remember;

  /// Whether it is small and needs no start from the value before. Such cases are posed only once,
  /// and are posed and solved several at a time.
  bool light = false;

  std::string label;  ///< What notes call the problem, if not by the key of its side.

  /// What a row of that solve found, for a caller that knows no side.
  using Arrays = std::function<std::shared_ptr<const RowArrays>(const Row&)>;
  Arrays arrays;

  /// Whether it is small, and takes a start from a value shortly before. Neighbours in a long sweep
  /// are then solved several at a time.
  bool follows = false;
};

/// Lets threads take turns at a function that keeps state, such as a user's set-up.
template <class Setup>
[[nodiscard]] std::function<Setup(double)> one_at_a_time(std::function<Setup(double)> setup) {
  return [setup = std::move(setup), mutex = std::make_shared<std::mutex>()](double at) {
    const std::scoped_lock lock(*mutex);
    return setup(at);
  };
}

/// One problem of a run, at every value of the sweep. Each side's `study/side.hpp` makes one.
struct Side {
  std::string key;  ///< "dirichlet"

  /// The value is 0 if nothing is swept. Throws InputError.
  std::function<Case(double at, const Request&)> pose;

  /// Adds what spans the sweep to the finished section, whose rows no longer hold their trial
  /// functions.
  std::function<void(Section&, const std::optional<Sweep>&, const Request&)> conclude;
};

}  // namespace ritzkit
