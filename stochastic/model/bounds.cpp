#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/bounds.hpp>

#include <fmt/format.h>

namespace ritzkit::bayes {

Formula Bounds::own(const Formula& u) const {
  if (!any()) return u;
  if (upper == infinity) return lower + exp(u);
  if (lower == -infinity) return upper - exp(-u);
  return lower + (upper - lower) * Formula::apply(Op::logistic, {u});
}

Formula Bounds::free(const Formula& theta) const {
  if (!any()) return theta;
  return (lower > -infinity ? ln(theta - lower) : 0) - (upper < infinity ? ln(upper - theta) : 0);
}

Formula Bounds::log_slope(const Formula& u) const {
  if (!any()) return 0;
  if (upper == infinity) return u;
  if (lower == -infinity) return -u;
  return std::log(upper - lower) - softplus(u) - softplus(-u);
}

Array Bounds::own(const Array& u) const {
  if (!any()) return u;
  if (upper == infinity) return lower + u.exp();
  if (lower == -infinity) return upper - (-u).exp();
  return lower + (upper - lower) / (1 + (-u).exp());
}

Array Bounds::log_slope(const Array& u) const {
  if (!any()) return Array::Zero(u.size());
  if (upper == infinity) return u;
  if (lower == -infinity) return -u;
  return std::log(upper - lower) - u.abs() - 2 * (1 + (-u.abs()).exp()).log();
}

Array Bounds::free(const Array& theta) const {
  if (!any()) return theta;
  if (upper == infinity) return (theta - lower).log();
  if (lower == -infinity) return -(upper - theta).log();
  return ((theta - lower) / (upper - theta)).log();
}

std::string Bounds::declaration(const std::string& name) const {
  if (!any()) return name;
  if (upper == infinity) return fmt::format("{} > {:g}", name, lower);
  if (lower == -infinity) return fmt::format("{} < {:g}", name, upper);
  return fmt::format("{:g} < {} < {:g}", lower, name, upper);
}

std::string Bounds::free_name(const std::string& name) const {
  if (!any()) return name;
  if (lower == -infinity) return fmt::format("−ln({:g} − {})", upper, name);
  if (lower == 0 && upper == infinity) return "ln " + name;
  if (lower == 0 && upper == 1) return "logit " + name;
  const std::string excess =
      lower == 0 ? name : fmt::format("({} {} {:g})", name, lower > 0 ? "−" : "+", std::abs(lower));
  return upper == infinity ? "ln" + excess : fmt::format("logit({}/{:g})", excess, upper - lower);
}

}  // namespace ritzkit::bayes
