#include <ritzkit/stochastic/reference/stretch.hpp>

namespace ritzkit::bayes {

Stretch::Stretch(const Model& model, const Survey& survey, const std::vector<int>& coordinates) {
  constexpr double straight = 2;  // The widths of the peak over which t is about u.
  const Normal& peak = survey.peaks[0].normal;
  for (Index column = 0; const int j : coordinates) {
    const Coordinate& c = model.coordinates[j];
    if (!c.bounds.any() && survey.moments.contains(c.name))
      axes_.push_back({column, peak.mean(j), straight * peak.sd()(j)});
    ++column;
  }
}

Points Stretch::expand(Points t) const {
  for (const auto& [j, m, c] : axes_) t.col(j) = m + c * ((t.col(j) - m) / c).sinh();
  return t;
}

Points Stretch::compress(Points u) const {
  for (const auto& [j, m, c] : axes_)
    u.col(j) = m + c * ((u.col(j) - m) / c).unaryExpr([](double z) { return std::asinh(z); });
  return u;
}

Normal Stretch::compress(Normal normal) const {
  normal.mean = compress(Points(normal.mean.transpose())).transpose();
  for (const auto& [j, m, c] : axes_) normal.root.row(j) /= std::cosh((normal.mean(j) - m) / c);
  return normal;
}

Jet Stretch::pull_back(const std::function<Jet(const Points&)>& energy, const Points& t) const {
  if (axes_.empty()) return energy(t);
  Jet jet = energy(expand(t));
  for (const auto& [j, m, c] : axes_) {
    const Array z = (t.col(j) - m) / c, slope = z.cosh();
    jet.value -= slope.log();
    jet.gradient.col(j) = jet.gradient.col(j) * slope - z.tanh() / c;
  }
  return jet;
}

}  // namespace ritzkit::bayes
