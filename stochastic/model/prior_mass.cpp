#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/prior_mass.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

double ln_factorial(int n) { return *ln_gamma(n + 1).constant(); }

/// Whether a bound that depends on parameters is the very end of the distribution.
bool is_an_end(const std::vector<Syntax>& bound, const std::vector<Slot>& ends) {
  return bound.size() == 1 && std::ranges::any_of(ends, [&](const Slot& end) {
           return to_text(end.syntax) == to_text(bound[0]);
         });
}

}  // namespace

const Declaration& PriorMass::count(const Formula& outcome) {
  const std::vector<int>& inputs = names_.model().variables.at(outcome.name()).inputs;
  for (const int input : inputs) ++priors_[input];
  return *std::ranges::find_if(names_.declarations(),
                               [&](const Declaration& d) { return d.holds(inputs[0]); });
}

void PriorMass::add(const Formula& outcome, const Law& law) {
  const Declaration& d = count(outcome);
  const Index rows = names_.model().variables.at(outcome.name()).rows();
  if (d.constraint == Constraint::simplex || (d.low && !is_an_end(d.lower, law.least)) ||
      (d.high && !is_an_end(d.upper, law.greatest))) {
    known_ = false;
    return;
  }
  const Formula log_mass = log_between(law.tails(d.low ? -infinity : d.bounds.lower),
                                       law.tails(d.high ? infinity : d.bounds.upper));
  if (names_.inputs(log_mass).empty()) {
    log_ += names_.values(log_mass).mean() * static_cast<double>(rows);
  } else {
    known_ = false;
  }
  if (d.constraint != Constraint::ordered) return;
  // Elements with one and the same prior are as likely in any of their n! orders.
  const auto is_shared = [&](const Slot& slot) { return names_.rows({slot.formula}, {}) == 1; };
  known_ = known_ && rows == d.count && std::ranges::all_of(law.arguments, is_shared);
  log_ -= ln_factorial(d.count);
}

void PriorMass::add_joint(const Formula& outcome, Constraint domain) {
  const Declaration& d = count(outcome);
  const bool cut = d.low || d.high || (domain == Constraint::none && d.bounds.any());
  known_ = known_ && d.constraint == domain && !cut;
}

void PriorMass::conclude(bool in_order, Comparability& comparability) {
  for (const Declaration& d : names_.declarations()) {
    if (d.first >= std::ssize(priors_)) break;
    const std::span priors = std::span(priors_).subspan(d.first, d.count);
    const Index flat = std::ranges::count(priors, 0);
    known_ = known_ && std::ranges::max(priors) <= 1;
    if (flat == 0) continue;
    const double width = d.bounds.upper - d.bounds.lower;
    if (!std::isfinite(width) && !(d.low && d.high)) comparability.improper.push_back(d.name());
    known_ = known_ && !d.low && !d.high;
    log_ += static_cast<double>(flat) * std::log(width);
    if (d.constraint == Constraint::ordered) log_ -= ln_factorial(d.count);
    if (d.constraint == Constraint::simplex) log_ -= ln_factorial(d.count - 1);
  }
  if (known_ && in_order && std::isfinite(log_)) comparability.log_prior_mass = log_;
}

}  // namespace ritzkit::bayes
