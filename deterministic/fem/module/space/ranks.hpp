#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

#include <string>
#include <vector>

namespace ritzkit::dirichlet::fem {

/// The processes that share a mesh. By default there is only this one, and MPI is never called.
/// All of them must call these functions in the same order.
struct Ranks {
  int index = 0;
  int count = 1;

  [[nodiscard]] double sum(double value) const;
  [[nodiscard]] double max(double value) const;
  [[nodiscard]] bool any(bool truth) const { return max(truth ? 1 : 0) > 0; }
  [[nodiscard]] bool all(bool truth) const { return !any(!truth); }
  void sum(Vector& values) const;
  [[nodiscard]] int sum_before(int value) const;  ///< Over the ranks of lower index.

  enum class To { first, all };

  /// The items of all ranks, one rank after another.
  template <class T>
  [[nodiscard]] std::vector<T> collect(std::vector<T> items, To to) const {
    if (count == 1) return items;
    const auto total = static_cast<std::size_t>(sum(static_cast<double>(items.size())));
    std::vector<T> all(to == To::all || index == 0 ? total : 0);
    collect(items.data(), static_cast<int>(items.size()), sizeof(T), all.data(), to);
    return all;
  }

  /// Ends every rank: one that has failed cannot reach the others, which wait for it.
  [[noreturn]] void abort(const std::string& reason, int status) const;

 private:
  void collect(const void* items, int size, int bytes_each, void* all, To to) const;
};

}  // namespace ritzkit::dirichlet::fem
