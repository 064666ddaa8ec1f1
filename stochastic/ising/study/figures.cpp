#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/stochastic/ising/mean_field.hpp>
#include <ritzkit/stochastic/ising/study/figures.hpp>
#include <ritzkit/stochastic/ising/study/present.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace ritzkit::ising {
namespace {

std::string block_label(const Series& series, double side, bool alone) {
  return alone ? series.label : fmt::format("{}, block {:g}", series.label, side);
}

/// The magnetisations along the first axis, through the middle of a lattice.
Curve profile(const Problem& problem, const Array& m, std::string label) {
  const Index count = problem.lattice.empty() ? m.size() : problem.lattice.front();
  Index first = 0, stride = count;
  for (std::size_t axis = 1; axis < problem.lattice.size(); ++axis) {
    first += stride * (problem.lattice[axis] / 2);
    stride *= problem.lattice[axis];
  }
  return {std::move(label), Array::LinSpaced(count, 1, static_cast<double>(count)),
          m.segment(first, count),
          problem.lattice.empty() ? Curve::Style::points : Curve::Style::marked};
}

using Quantity = std::function<double(const Row&)>;

/// One curve for each block size of each series.
std::vector<Curve> swept_curves(const Section& section, const Quantity& x, const Quantity& y) {
  std::vector<Curve> curves;
  for (const Series& series : section.series) {
    std::map<double, std::map<double, double>> by_size;
    for (const Row& row : series.rows) {
      if (row.converged) by_size[row.size.value_or(0)][x(row)] = y(row);
    }
    for (const auto& [side, points] : by_size) {
      Curve curve{block_label(series, side, by_size.size() == 1), Array(points.size()),
                  Array(points.size())};
      Index k = 0;
      for (const auto& [u, v] : points) {
        curve.x[k] = u;
        curve.y[k++] = v;
      }
      if (points.size() <= 15) curve.style = Curve::Style::marked;
      if (series.reference) curve.style = Curve::Style::exact;
      curves.push_back(std::move(curve));
    }
  }
  return curves;
}

/// `y` of the coupling βJ and the temperature, with the critical point among its points.
Curve onsagers_curve(double coupling, Range temperatures, double (*y)(double, double)) {
  const double critical = 2 * coupling / std::asinh(1.0);
  Array t = Array::LinSpaced(400, temperatures.from, temperatures.to);
  if (const auto above = std::ranges::lower_bound(t, critical);
      above != t.begin() && above != t.end()) {
    constexpr double round_off = 1e-12;  // Keeps the point on the disordered side.
    *above = critical * (1 + round_off);
  }
  return {"Onsager, infinite lattice", t, t.unaryExpr([&](double x) { return y(coupling / x, x); }),
          Curve::Style::guide};
}

}  // namespace

const Array* magnetisations(const Row& row) {
  const auto* density = dynamic_cast<const SpinDensity*>(row.trial.get());
  return density ? &density->magnetisations() : nullptr;
}

void add_figures(const Problem& problem, const Comparison& comparison, Section& section) {
  Panel all{.x = {problem.lattice.size() > 1 ? "spin along the middle row" : "spin"},
            .y = {"magnetisation ⟨sᵢ⟩"}};
  for (const Series& series : comparison.series) {
    for (const Row& row : series.rows) {
      const Array* m = magnetisations(row);
      if (!m || !row.converged) continue;
      all.curves.push_back(
          profile(problem, *m, block_label(series, *row.size, series.rows.size() == 1)));
    }
  }
  if (all.curves.empty()) return;
  const bool negative =
      std::ranges::any_of(all.curves, [](const Curve& c) { return c.y.minCoeff() < -0.01; });
  all.y.range = Range{negative ? -1.05 : -0.05, 1.05};
  section.figures.push_back({"spins",
                             "The mean of each spin: ±1 for one that always points one way, and 0 "
                             "for one that points both ways equally often.",
                             {all}});
  for (int i = 0; i < std::ssize(all.curves) && all.curves.size() > 1; ++i) {
    Frame frame{all.curves[i].label, {.x = all.x, .y = all.y, .curves = {all.curves[i]}}};
    frame.panel.curves.front().label.clear();
    frame.panel.curves.front().look = i;
    section.frames.push_back(std::move(frame));
  }
}

void add_sweep_figures(Section& section, const Sweep& sweep, const Problem* problem) {
  const auto temperature = [](const Row& row) { return 1 / observables(row).beta; };
  Range range{INFINITY, 0};
  for (const Series& series : section.series) {
    for (const Row& row : series.rows) {
      if (std::isinf(temperature(row))) continue;
      range = {std::min(range.from, temperature(row)), std::max(range.to, temperature(row))};
    }
  }
  const bool thermal = range.from < range.to;
  const Axis axis =
      thermal ? Axis{.label = "temperature T = 1/β", .unit_of = "T"} : sweep_axis(sweep);
  const std::string remarks = sweep_remark(section) + (thermal ? "" : sweep_axis_remark(sweep));
  const Quantity x = [&](const Row& row) { return thermal ? temperature(row) : *row.at; };

  Panel order{.x = axis, .y = {"magnetisation per spin"}};
  order.curves =
      swept_curves(section, x, [](const Row& row) { return observables(row).magnetisation; });
  Panel energy{.x = axis, .y = {thermal ? "free energy per spin, TF/N" : "F per spin"}};
  energy.curves = swept_curves(section, x, [&](const Row& row) {
    return observables(row).functional_per_spin * (thermal ? temperature(row) : 1);
  });
  if (thermal && problem && is_onsagers(*problem)) {
    std::erase_if(order.curves, [](const Curve& c) { return c.style == Curve::Style::exact; });
    order.curves.push_back(onsagers_curve(
        problem->coupling, range, [](double k, double) { return onsager_magnetisation(k); }));
    energy.curves.push_back(onsagers_curve(
        problem->coupling, range, [](double k, double t) { return t * onsager_functional(k); }));
  }
  section.figures.insert(
      section.figures.begin(),
      {{"magnetisation",
        "The magnetisation per spin: near 1 where the spins line up, and 0 where they are "
        "disordered. A mean field ignores fluctuations, so it tends to keep its order too long." +
            remarks,
        {order}},
       {"free-energy",
        "The free energy per spin. Each mean field lies above the truth, and the lowest is the "
        "best." +
            remarks,
        {energy}}});
}

}  // namespace ritzkit::ising
