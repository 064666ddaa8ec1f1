#include <ritzkit/stochastic/ising/study/present.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace ritzkit::ising {
namespace {

bool without_field(const Problem& problem) {
  return std::ranges::all_of(problem.field, [](double h) { return h == 0; });
}

bool is_onsagers(const Problem& problem) {
  return problem.lattice.size() == 2 && std::ranges::min(problem.lattice) > 2 &&
         problem.coupling > 0 && without_field(problem);
}

std::vector<Math> statement(const Problem& problem) {
  std::string sides;
  for (const int side : problem.lattice)
    sides += (sides.empty() ? "" : " × ") + std::to_string(side);
  const Math spins =
      problem.lattice.empty()
          ? words(fmt::format("{} spins with a matrix of couplings", problem.couplings.rows()))
          : words(fmt::format("{} spins, {}, with neighbours coupled", sides,
                              problem.periodic ? "periodic" : "open at the edges"));
  const auto value = [](const char* name, double x) {
    return notation(name) + typeset(Syntax{.value = x});
  };
  Math values = value("β = ", problem.beta);
  if (!problem.lattice.empty()) values = values + value(",  J = ", problem.coupling);
  values = values + (problem.field.size() == 1 ? value(",  h = ", problem.field.front())
                                               : notation(",  h_i \"as listed\""));
  return {notation("p(s) = exp(−βE(s))/Z,  s_i = ±1"),
          notation("E(s) = −Σ_{i<j} J_{ij}s_is_j − Σ_i h_is_i"), spins, values,
          notation("F[q] = Σ_s q(s) (ln q(s) + βE(s)) ≥ −ln Z")};
}

Derivation mean_field_derivation() {
  return {"Mean field",
          {notation("q(s) = Π_B q_B(s_B) \"over blocks\" B"),
           notation("q_B ∝ exp(β Σ_{i<j∈B} J_{ij}s_is_j + Σ_{i∈B} A_is_i)")},
          {notation("A_i = β (h_i + Σ_{j∈B′} J_{ij}m_j),  m_j = ⟨s_j⟩_q"),
           notation("B′ \"is all outside the block of\" i"),
           notation("m_i = tanh A_i for \"blocks of one spin\"")},
          "Newton's method, from a state of low energy. Without a field m = 0 always solves the "
          "system, but below the critical temperature it is a saddle of F."};
}

std::vector<std::string> findings(const Problem& problem, const Comparison& comparison) {
  std::vector<std::string> found;
  const bool exact = comparison.summary["method"].text() == "exact";
  if (exact && without_field(problem)) {
    found.emplace_back(
        "Without a field, up and down are equally likely, so the exact magnetisation of finitely "
        "many spins is 0. Where the mean field has one, it has picked one of two mirror images.");
  }
  if (is_onsagers(problem)) {
    const double coupling = problem.beta * problem.coupling;
    found.push_back(fmt::format(
        "With βJ = {:g}, Onsager's infinite lattice has F = {:.8g} per spin and the magnetisation "
        "{:.6g}. It orders above βJ = 0.440687; the plain mean field does so above 0.25.",
        coupling, onsager_functional(coupling), onsager_magnetisation(coupling)));
  }
  return found;
}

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

void add_profiles(Section& section, const Problem& problem, const Comparison& comparison) {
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
  section.figures.push_back({"spins", "The magnetisation of each spin.", {all}});
  for (int i = 0; i < std::ssize(all.curves) && all.curves.size() > 1; ++i) {
    Frame frame{all.curves[i].label, {.x = all.x, .y = all.y, .curves = {all.curves[i]}}};
    frame.panel.curves.front().label.clear();
    frame.panel.curves.front().look = i;
    section.frames.push_back(std::move(frame));
  }
}

/// The iterates of the largest blocks, where they were kept.
void add_iterates(Section& section, const Series& series) {
  if (series.rows.empty()) return;
  const Row& row = series.rows.back();
  const Value::List& path = row.details["magnetisation_history"].items();
  Table table{"iterates",
              "The iterates of " + series.label,
              {{"iteration"}, {"F", 12}, {"magnetisation", 8}}};
  for (std::size_t k = 0; k < path.size(); ++k) table.rows.push_back({k, row.history[k], path[k]});
  if (!path.empty()) section.tables.push_back(std::move(table));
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
      for (const auto& [u, v] : points) curve.x[k] = u, curve.y[k++] = v;
      if (points.size() <= 15) curve.style = Curve::Style::marked;
      if (series.method == "exact") curve.style = Curve::Style::exact;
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
    *above = critical * (1 + 1e-12);
  }
  return {"Onsager, infinite lattice", t, t.unaryExpr([&](double x) { return y(coupling / x, x); }),
          Curve::Style::guide};
}

}  // namespace

const Array* magnetisations(const Row& row) {
  const auto* density = dynamic_cast<const SpinDensity*>(row.trial.get());
  return density ? &density->magnetisations() : nullptr;
}

Section present(const Problem& problem, const Comparison& comparison, bool figures) {
  const auto detail = [](const char* heading, const char* name) {
    return Detail{{heading, 8}, [name](const Row& row) { return row.details[name]; }};
  };
  Section section{.title = "Ising model",
                  .gap_meaning = "KL(q ‖ p)",
                  .statement = statement(problem),
                  .derivations = {mean_field_derivation()},
                  .findings = findings(problem, comparison),
                  .details = {detail("F per spin", "functional_per_spin"),
                              detail("magnetisation", "magnetisation")}};
  if (comparison.summary["method"].text() == "exact") {
    section.minimum = comparison.summary["functional"].number();
  }
  for (const Series& series : comparison.series) add_iterates(section, series);
  if (figures) add_profiles(section, problem, comparison);
  return section;
}

void add_sweep_figures(Section& section, const Sweep& sweep, const Problem* problem) {
  const auto temperature = [](const Row& row) { return 1 / row.details["beta"].number(); };
  Range range{INFINITY, 0};
  for (const Series& series : section.series) {
    for (const Row& row : series.rows) {
      if (std::isinf(temperature(row))) continue;
      range = {std::min(range.from, temperature(row)), std::max(range.to, temperature(row))};
    }
  }
  const bool thermal = range.from < range.to;
  const Axis axis{thermal ? "temperature T = 1/β" : display_name(sweep.name)};
  const Quantity x = [&](const Row& row) { return thermal ? temperature(row) : *row.at; };

  Panel order{.x = axis, .y = {"magnetisation per spin"}};
  order.curves = swept_curves(section, x,
                              [](const Row& row) { return row.details["magnetisation"].number(); });
  Panel energy{.x = axis, .y = {thermal ? "free energy per spin, TF/N" : "F per spin"}};
  energy.curves = swept_curves(section, x, [&](const Row& row) {
    return row.details["functional_per_spin"].number() * (thermal ? temperature(row) : 1);
  });
  if (thermal && problem && is_onsagers(*problem)) {
    std::erase_if(order.curves, [](const Curve& c) { return c.style == Curve::Style::exact; });
    order.curves.push_back(onsagers_curve(
        problem->coupling, range, [](double k, double) { return onsager_magnetisation(k); }));
    energy.curves.push_back(onsagers_curve(
        problem->coupling, range, [](double k, double t) { return t * onsager_functional(k); }));
  }
  section.figures.insert(section.figures.begin(),
                         {{"magnetisation", "The magnetisation per spin.", {order}},
                          {"free-energy",
                           "The free energy per spin. Each mean field lies above the truth.",
                           {energy}}});
}

}  // namespace ritzkit::ising
