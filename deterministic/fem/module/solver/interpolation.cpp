#include <ritzkit/deterministic/fem/module/integrals/regions.hpp>
#include <ritzkit/deterministic/fem/module/solver/interpolation.hpp>

namespace ritzkit::dirichlet::fem {

Interpolation::Interpolation(std::shared_ptr<const NodalSpace> low,
                             std::shared_ptr<const NodalSpace> high)
    : low_(std::move(low)),
      high_(std::move(high)),
      basis_(low_->element, nodal_rule(high_->element)),
      batches_(*low_, low_->cells->all(), basis_.points()) {}

void Interpolation::apply(Vector& from, Vector& to) const {
  low_->distribute(from);
  batches_.for_runs([&](int first, int last) {
    Buffer low(basis_.nodes()), high(basis_.points()), scratch = basis_.make_scratch();
    const double* values = numbers(high.data());
    for (int b = first; b < last; ++b) {
      gather(batches_[b], low_->nodes.indices, basis_.nodes(), from.data(), low.data());
      basis_.evaluate(low.data(), high.data(), scratch.data(), {.derivatives = false});
      for_nodes(batches_[b], high_->nodes.indices, basis_.points(),
                [=, result = to.data()](int i, int node) { result[node] = values[i]; });
    }
  });
  high_->copy_from_owners(to);
}

void Interpolation::apply_transposed(Vector& from, Vector& to) const {
  high_->open(from);
  clear(to);
  batches_.for_runs([&](int first, int last) {
    Buffer low(basis_.nodes()), high(basis_.points()), scratch = basis_.make_scratch();
    double* values = numbers(high.data());
    for (int b = first; b < last; ++b) {
      // A node counts once: the first cell to come takes its entry.
      for_nodes(
          batches_[b], high_->nodes.indices, basis_.points(),
          [=, rest = from.data()](int i, int node) { values[i] = std::exchange(rest[node], 0); });
      basis_.integrate(high.data(), low.data(), scratch.data(), {.derivatives = false});
      scatter_add(batches_[b], low_->nodes.indices, basis_.nodes(), 1, low.data(), to.data());
    }
  });
  low_->close(to);
}

}  // namespace ritzkit::dirichlet::fem
