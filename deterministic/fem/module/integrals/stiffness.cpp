#include <ritzkit/deterministic/fem/module/integrals/stiffness.hpp>

namespace ritzkit::dirichlet::fem {

Form form_of(const PosedProblem& problem) {
  Form form{{problem.conductivity, "conductivity"}, {problem.reaction, "reaction"}};
  for (int part = 0; const Condition& condition : problem.conditions) {
    if (condition.natural && !condition.transfer.is(0)) form.transfers[part] = condition.transfer;
    ++part;
  }
  return form;
}

Form mass_form(const Formula& density) { return {{0}, {density, "density"}}; }

Stiffness::Stiffness(Form form, const Regions& regions, std::shared_ptr<const NodalSpace> space,
                     Quadrature quadrature)
    : form_(std::move(form)), space_(std::move(space)) {
  const Datum &k = form_.conductivity, &c = form_.reaction;
  const int degree = space_->element.degree;
  const int n = quadrature == Quadrature::checking ? regions.points_to_check(degree)
                                                   : regions.points_for(degree);
  const auto add_cells = [&](const Region& region) {
    Term term(*space_, region, k, c);
    if (form_.condensed && quadrature == Quadrature::gauss &&
        term.gains_by_condensing(space_->element)) {
      terms_.emplace_back(*space_, region, term);
    } else {
      terms_.push_back(std::move(term));
    }
  };
  if (quadrature == Quadrature::lumped) {
    Region all = regions.whole(2);
    all.rule.lumped = true;
    add_cells(all);
  } else if (!k.formula.constant() || !c.formula.constant()) {
    for (const Region& region : regions.following_data(n)) add_cells(region);
  } else if (!space_->cells->affine) {
    add_cells(regions.whole(n));
  } else {
    const bool gradients_only = space_->element.simplex && c.formula.is(0);  // Of degree 2p − 2.
    add_cells(regions.whole(gradients_only ? degree : degree + 1));
  }
  for (const Region& region : regions.boundary(n)) {
    if (!form_.transfers.contains(region.part)) continue;
    terms_.emplace_back(*space_, region, Datum{0},
                        Datum{form_.transfers.at(region.part), "transfer"});
  }
  negative_ = space_->ranks.any(std::ranges::any_of(terms_, &Term::negative));
}

Stiffness::Stiffness(std::vector<TabulatedForm> tables, std::shared_ptr<const NodalSpace> space)
    : tables_(std::move(tables)), space_(std::move(space)) {
  for (const TabulatedForm& table : *tables_) terms_.emplace_back(*space_, table);
}

Stiffness Stiffness::on(const Regions& regions, std::shared_ptr<const NodalSpace> space) const {
  if (tables_) return {*tables_, std::move(space)};
  return {form_, regions, std::move(space)};
}

void Stiffness::add(double factor, Vector& x, Vector& y, Signs signs) const {
  space_->distribute(x);
  space_->open(y);
  add_all_rows(factor, x, y, signs);
  space_->close(y);
}

void Stiffness::add_all_rows(double factor, const Vector& x, Vector& y, Signs signs) const {
  const std::vector<int>& indices = space_->nodes.indices;
  const int nodes = space_->element.size();
  for (const Term& term : terms_) {
    term.for_batches([&](int b, Batch batch, Workspace& w) {
      gather(batch, indices, nodes, x.data(), w.from.data());
      term.multiply(b, w, signs);
      scatter_add(batch, indices, nodes, factor, w.to.data(), y.data());
    });
  }
}

Vector Stiffness::energies(const Vector& x, Signs signs) const {
  const int nodes = space_->element.size();
  Vector shares = zero_vector(space_->cells->size());
  for (const Term& term : terms_) {
    term.for_batches([&](int b, Batch batch, Workspace& w) {
      gather(batch, space_->nodes.indices, nodes, x.data(), w.from.data());
      term.multiply(b, w, signs);
      Lanes energy = 0;
      for (int i = 0; i < nodes; ++i) energy += w.from[i] * w.to[i];
      add_to_cells(batch, energy, shares.data());
    });
  }
  return shares;
}

Vector Stiffness::diagonal_bound() const {
  Vector bound = zero_vector(space_->size());
  for (const Term& term : terms_) {
    term.for_batches([&](int b, Batch batch, Workspace& w) {
      scatter_add(batch, space_->nodes.indices, term.basis().nodes(), 1,
                  term.diagonal_bound(b, w).data(), bound.data());
    });
  }
  // By Cauchy and Schwarz, (Σ w x)² ≤ Σ |w| · Σ |w| x² at a hanging node.
  Vector spread = zero_vector(space_->constraints.empty() ? 0 : space_->size());
  for (const Constraint& constraint : space_->constraints)
    spread[constraint.hanging] += std::abs(constraint.weight);
  for (const Constraint& constraint : space_->constraints) {
    bound(constraint.master) +=
        std::abs(constraint.weight) * spread[constraint.hanging] * bound(constraint.hanging);
  }
  space_->sum_over_ranks(bound);
  return bound;
}

void Stiffness::add_cell_matrices(const std::vector<int>& cells, Signs signs,
                                  Vector& matrices) const {
  const int nodes = space_->element.size();
  std::vector<int> places(space_->cells->size(), -1);
  for (int place = 0; const int cell : cells) places[cell] = place++;
  const auto wanted = [&](int cell) { return places[cell] >= 0; };
  for (const Term& term : terms_) {
    term.for_batches([&](int b, Batch batch, Workspace& w) {
      if (std::ranges::none_of(batch, wanted)) return;
      for (int j = 0; j < nodes; ++j) {
        for (int i = 0; i < nodes; ++i) w.from[i] = i == j ? 1.0 : 0.0;
        term.multiply(b, w, signs);
        for (std::size_t lane = 0; lane < batch.size(); ++lane) {
          if (!wanted(batch[lane])) continue;
          double* column = &matrices((Index{places[batch[lane]]} * nodes + j) * nodes);
          for (int i = 0; i < nodes; ++i) column[i] += numbers(&w.to[i])[lane];
        }
      }
    });
  }
}

std::vector<int> Stiffness::cells_of_contrast(double factor) const {
  std::vector<int> cells;
  for (const Term& term : terms_) term.add_cells_of_contrast(factor, cells);
  return cells;
}

}  // namespace ritzkit::dirichlet::fem
