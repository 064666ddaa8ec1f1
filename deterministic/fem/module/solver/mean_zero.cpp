#include <ritzkit/deterministic/fem/module/integrals/stiffness.hpp>
#include <ritzkit/deterministic/fem/module/solver/mean_zero.hpp>

namespace ritzkit::dirichlet::fem {

MeanZero::MeanZero(const Regions& regions, std::shared_ptr<const NodalSpace> space)
    : space_(std::move(space)), volumes_(zero_vector(space_->size())) {
  Stiffness(mass_form(1), regions, space_)
      .add_all_rows(1, Vector::Ones(space_->size()), volumes_, Signs::kept);
  closed_volumes_ = volumes_;
  space_->close(closed_volumes_);
  space_->sum_over_ranks(volumes_);
  volume_ = total(volumes_);
}

double MeanZero::total(const Vector& integrals) const {
  return space_->ranks.sum(sum_segments(
      space_->owned, [&](Index begin, Index n) { return integrals.segment(begin, n).sum(); }));
}

void MeanZero::subtract_uniform(const Vector& volumes, Vector& load) const {
  const double source = total(load) / volume_;
  for_segments(load.size(), [&](Index begin, Index n) {
    load.segment(begin, n) -= source * volumes.segment(begin, n);
  });
}

void MeanZero::centre(Vector& values) const {
  const double mean = space_->dot(closed_volumes_, values) / volume_;
  for_segments(values.size(),
               [&](Index begin, Index n) { values.segment(begin, n).array() -= mean; });
}

}  // namespace ritzkit::dirichlet::fem
