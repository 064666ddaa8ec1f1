#include <ritzkit/common/algebra/krylov.hpp>
#include <ritzkit/common/machine.hpp>

#include <utility>

namespace ritzkit {
namespace {

/// Pieces of this many entries stay in the cache through the several updates of one pass.
constexpr Index cached_entries = 1 << 13;

/// A curvature below the first is lost in round-off. One below the second is surely negative.
constexpr double flat_curvature = 1e-14, negative_curvature = -1e-9;

void for_pieces(Index size, const auto& work) {
  for_chunks(size, cached_entries,
             [&](Index begin, Index end) { work(Eigen::seqN(begin, end - begin)); });
}

}  // namespace

ConjugateGradients::ConjugateGradients(Operators operators, Vector b)
    : operators_(std::move(operators)), r_(std::move(b)) {
  for (Vector* vector : {&x_, &z_, &p_, &work_}) vector->resize(r_.size());
  for_pieces(r_.size(), [&](const auto& piece) { x_(piece).setZero(); });
  restart();
}

void ConjugateGradients::restart() {
  for_pieces(r_.size(), [&](const auto& piece) {
    work_(piece) = r_(piece);
    z_(piece).setZero();
    p_(piece).setZero();
  });
  operators_.precondition(work_, z_);
  error_ = operators_.dot(r_, z_);
  beta_ = length_ = 0;
}

bool ConjugateGradients::step(double flat) {
  for_pieces(r_.size(), [&](const auto& piece) {
    p_(piece) = z_(piece) + beta_ * p_(piece);
    work_(piece).setZero();
  });
  length_ = error_ + beta_ * beta_ * length_;  // As r is orthogonal to the last direction.
  operators_.times(p_, work_);
  const double energy = operators_.dot(p_, work_);
  curvature_ = energy / length_;
  if (!(curvature_ > flat)) return false;

  const double alpha = error_ / energy;
  for_pieces(r_.size(), [&](const auto& piece) {
    x_(piece) += alpha * p_(piece);
    r_(piece) -= alpha * work_(piece);
    work_(piece) = r_(piece);
    z_(piece).setZero();
  });
  operators_.precondition(work_, z_);
  const double last_error = std::exchange(error_, operators_.dot(r_, z_));
  beta_ = error_ / last_error;
  ++iterations_;
  return true;
}

Krylov conjugate_gradients(ConjugateGradients::Operators operators, Vector b, double fraction,
                           int most_iterations) {
  ConjugateGradients solver(std::move(operators), std::move(b));
  const double enough = fraction * fraction * solver.error();
  std::optional<Vector> negative;
  while (solver.error() > enough && solver.iterations() < most_iterations) {
    if (solver.step(flat_curvature)) continue;
    if (solver.curvature() < negative_curvature) negative = solver.direction();
    break;
  }
  return {solver.solution(), solver.iterations(), std::move(negative)};
}

/// This is the iteration for T C⁻¹ y = b with the preconditioner C, where y = C x. Each vector
/// carries its image under C⁻¹ in a second half, so that no inverse is needed.
Krylov conjugate_gradients(const SymmetricOperator& tangent, Vector b, double fraction,
                           int most_iterations) {
  const Index n = b.size();
  const ConjugateGradients::Operators on_pairs{
      .times = [&](Vector& p,
                   Vector& image) { image.head(n) = tangent.times(p.tail(n), p.head(n)); },
      .precondition = [&](Vector& r, Vector& z) { z << tangent.metric(r.head(n)), r.head(n); },
      .dot = [n](const Vector& u, const Vector& v) { return u.head(n).dot(v.head(n)); }};
  b.conservativeResizeLike(Vector::Zero(2 * n));
  Krylov found = conjugate_gradients(on_pairs, std::move(b), fraction, most_iterations);
  found.solution = found.solution.tail(n).eval();
  if (found.negative) *found.negative = found.negative->tail(n).eval();
  return found;
}

}  // namespace ritzkit
