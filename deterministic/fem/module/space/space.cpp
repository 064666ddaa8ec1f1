#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/module/space/space.hpp>

#include <utility>

namespace ritzkit::dirichlet::fem {
namespace {

constexpr Index segment = 1 << 13;

}  // namespace

void NodalSpace::distribute(Vector& values) const {
  const Index all = std::ssize(constraints);
  for_segments(all, [&](Index begin, Index count) {
    // A node belongs to the segment that has its first constraint.
    Index k = begin;
    while (k > 0 && k < all && constraints[k].hanging == constraints[k - 1].hanging) ++k;
    while (k < begin + count) {
      const int node = constraints[k].hanging;
      double sum = 0;
      for (; k < all && constraints[k].hanging == node; ++k) {
        sum += constraints[k].weight * values(constraints[k].master);
      }
      values(node) = sum;
    }
  });
}

void NodalSpace::close(Vector& integrals) const {
  for (auto next = constraints.begin(); next != constraints.end();) {
    const int node = next->hanging;
    const double integral = std::exchange(integrals(node), 0);
    for (; next != constraints.end() && next->hanging == node; ++next) {
      integrals(next->master) += next->weight * integral;
    }
  }
  for (const int node : fixed) integrals(node) = 0;
  sum_over_ranks(integrals);
}

void NodalSpace::sum_over_ranks(Vector& values) const {
  add_to_owners(values);
  copy_from_owners(values);
}

double NodalSpace::dot(const Vector& a, const Vector& b) const {
  return ranks.sum(sum_segments(
      owned, [&](Index begin, Index n) { return a.segment(begin, n).dot(b.segment(begin, n)); }));
}

void for_segments(Index size, const std::function<void(Index, Index)>& work) {
  for_chunks(size, segment, [&](Index begin, Index end) { work(begin, end - begin); });
}

double sum_segments(Index size, const std::function<double(Index, Index)>& work) {
  return sum_chunks<double>(size, segment,
                            [&](Index begin, Index end) { return work(begin, end - begin); });
}

void clear(Vector& vector) {
  for_segments(vector.size(), [&](Index begin, Index n) { vector.segment(begin, n).setZero(); });
}

void copy(const Vector& from, Vector& to) {
  to.resize(from.size());
  for_segments(to.size(),
               [&](Index begin, Index n) { to.segment(begin, n) = from.segment(begin, n); });
}

Vector zero_vector(Index size) {
  Vector vector(size);
  clear(vector);
  return vector;
}

}  // namespace ritzkit::dirichlet::fem
