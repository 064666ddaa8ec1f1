#include <ritzkit/deterministic/forward/discretised.hpp>
#include <ritzkit/deterministic/forward/sensitivity.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <mutex>
#include <stdexcept>

namespace ritzkit::forward {
namespace {

/// A solution in the lanes, with room for its arguments.
struct Batch {
  explicit Batch(const Compiled& compiled) : sensitivity(compiled) {}

  Sensitivity sensitivity;
  std::vector<Lanes> by_parameter, by_observable;
};

/// Rows from `first` go to the lanes. Where they run out, the last is repeated.
std::span<const Lanes> to_lanes(const Points& rows, Index first, std::vector<Lanes>& lanes) {
  lanes.resize(rows.cols());
  const Index last = rows.rows() - 1;
  for (Index j = 0; j < rows.cols(); ++j) {
    if (first + lane_count <= rows.rows()) {
      std::memcpy(lanes[j].parts, &rows(first, j), sizeof(Lanes));
      continue;
    }
    for (int lane = 0; lane < lane_count; ++lane)
      lanes[j].set(lane, rows(std::min(first + lane, last), j));
  }
  return lanes;
}

void from_lanes(std::span<const Lanes> lanes, const Mask& solved, Index first, Points& rows) {
  const Index count = std::min<Index>(lane_count, rows.rows() - first);
  for (Index j = 0; j < rows.cols(); ++j) {
    const Lanes x = where(solved, lanes[j], NAN);
    if (count == lane_count) {
      std::memcpy(&rows(first, j), &x, sizeof x);
      continue;
    }
    for (int lane = 0; lane < count; ++lane) rows(first + lane, j) = x[lane];
  }
}

void require_shape(const Points& argument, Index thetas, Index columns) {
  if (argument.cols() != columns || (thetas != 1 && argument.rows() != thetas))
    throw std::invalid_argument("the argument of a forward map has the wrong shape");
}

/// It keeps the memory of finished solutions for the next ones.
class CompiledMap final : public ForwardMap, public std::enable_shared_from_this<CompiledMap> {
 public:
  explicit CompiledMap(const Discretised& problem)
      : compiled_(problem), unknowns_(problem.unknowns) {}

  [[nodiscard]] std::unique_ptr<ForwardSolution> solve(const Points& theta) const override {
    return std::make_unique<Solution>(shared_from_this(), theta);
  }

  [[nodiscard]] Index unknowns() const override { return unknowns_; }
  [[nodiscard]] Index free_unknowns() const override { return compiled_.layout.free; }
  [[nodiscard]] double cost() const override {
    constexpr double overhead = 1000;  // Of the calls, which the smallest problems feel.
    const double products = compiled_.equations->operations() + compiled_.observables.operations() +
                            compiled_.positive.operations();
    return overhead + 2 * products;
  }
  [[nodiscard]] bool is_linear() const override { return is_linear_; }

  /// The formulas may be linear and yet have no solution.
  void check_linear() {
    is_linear_ =
        compiled_.depends.linear_map && solve(Points::Zero(1, parameters()))->values().allFinite();
  }

  [[nodiscard]] Index parameters() const { return compiled_.parameters; }
  [[nodiscard]] Index observables() const { return std::ssize(compiled_.observables.outputs); }

 private:
  class Solution final : public ForwardSolution {
   public:
    Solution(std::shared_ptr<const CompiledMap> map, const Points& theta)
        : map_(std::move(map)), values_(theta.rows(), map_->observables()) {
      require_shape(theta, theta.rows(), map_->parameters());
      const bool is_shared = theta.rows() == 1;
      for (Index first = 0; first < theta.rows(); first += lane_count) {
        Batch& batch = *batches_.emplace_back(map_->take());
        Mask wanted = every_lane();
        for (Index lane = theta.rows() - first; !is_shared && lane < lane_count; ++lane)
          wanted.clear(lane);
        const std::span y =
            batch.sensitivity.solve(to_lanes(theta, first, batch.by_parameter), wanted, is_shared);
        from_lanes(y, batch.sensitivity.solved(), first, values_);
      }
    }

    ~Solution() override { map_->give_back(batches_); }

    [[nodiscard]] const Points& values() const override { return values_; }

    Points tangent(const Points& v) override {
      require_shape(v, values_.rows(), map_->parameters());
      return by_batches(v.rows(), map_->observables(), [&](Batch& batch, Index first) {
        return batch.sensitivity.tangent(to_lanes(v, first, batch.by_parameter));
      });
    }

    Points adjoint(const Points& w) override {
      require_shape(w, values_.rows(), map_->observables());
      return by_batches(w.rows(), map_->parameters(), [&](Batch& batch, Index first) {
        return batch.sensitivity.adjoint(to_lanes(w, first, batch.by_observable));
      });
    }

    Points curvature(const Points& w, const Points& v) override {
      require_shape(w, values_.rows(), map_->observables());
      require_shape(v, values_.rows(), map_->parameters());
      const Index rows = v.rows() == 1 ? w.rows() : v.rows();  // One row serves all of the other.
      if (w.rows() != 1) require_shape(w, rows, w.cols());
      return by_batches(rows, map_->parameters(), [&](Batch& batch, Index first) {
        return batch.sensitivity.curvature(to_lanes(w, first, batch.by_observable),
                                           to_lanes(v, first, batch.by_parameter));
      });
    }

   private:
    template <class Work>
    Points by_batches(Index rows, Index columns, const Work& work) {
      Points result(rows, columns);
      for (Index first = 0; first < rows; first += lane_count) {
        Batch& batch = *batches_[values_.rows() == 1 ? 0 : first / lane_count];
        from_lanes(work(batch, first), batch.sensitivity.solved(), first, result);
      }
      return result;
    }

    std::shared_ptr<const CompiledMap> map_;
    Points values_;
    std::vector<std::unique_ptr<Batch>> batches_;
  };

  [[nodiscard]] std::unique_ptr<Batch> take() const {
    {
      const std::scoped_lock lock(mutex_);
      if (!idle_.empty()) {
        std::unique_ptr<Batch> batch = std::move(idle_.back());
        idle_.pop_back();
        return batch;
      }
    }
    return std::make_unique<Batch>(compiled_);
  }

  void give_back(std::vector<std::unique_ptr<Batch>>& batches) const {
    const std::scoped_lock lock(mutex_);
    std::ranges::move(batches, std::back_inserter(idle_));
  }

  Compiled compiled_;
  Index unknowns_;
  bool is_linear_ = false;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<Batch>> idle_;
};

}  // namespace

std::shared_ptr<const ForwardMap> forward_map(const Discretised& problem) {
  const auto map = std::make_shared<CompiledMap>(problem);
  map->check_linear();
  return map;
}

}  // namespace ritzkit::forward
