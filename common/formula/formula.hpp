#pragma once

#include <ritzkit/common/core/error.hpp>
#include <ritzkit/common/formula/syntax.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace ritzkit {

// clang-format off
enum class Op : std::uint8_t {
  constant, variable,
  add, subtract, multiply, divide, power, negate,
  less, less_equal, equal,  // 1 or 0. Logic is arithmetic on these.
  select,                   // if(c, a, b); min, max and abs are made of it.
  sqrt, exp, log, log1p, sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, erf, lgamma,
  expm1,                    // eˣ − 1, with all its digits near 0
  round,                    // To the nearest whole number; floor is made of it.
  logistic,                 // 1 / (1 + e⁻ˣ)
  softplus,                 // ln(1 + eˣ), without overflow
  log_erfc,                 // ln(1 − erf x), without underflow
  polygamma,                // ψ⁽ⁿ⁾(x) of (n, x), with n constant
  external,                 // A program's own function.
};
// clang-format on

/// A real function of named variables: an immutable graph that shares its subexpressions, so a
/// copy is cheap and threads may share one. Building folds constants and drops zeros and ones.
class Formula {
 public:
  using Function = std::function<double(std::span<const double>)>;

  Formula(double value = 0);
  Formula(int value) : Formula(static_cast<double>(value)) {}

  /// Parses the text; every name but `pi` and `e` is a variable. Throws InputError.
  Formula(const std::string& text);
  Formula(const char* text) : Formula(std::string(text)) {}

  /// A C++ function of x, of (x, y) or of (x, y, z); see `external`.
  Formula(std::function<double(double)> function);
  Formula(std::function<double(double, double)> function);
  Formula(std::function<double(double, double, double)> function);
  template <class Lambda>
    requires std::is_class_v<Lambda> && requires { &Lambda::operator(); }
  Formula(Lambda function) : Formula(std::function(std::move(function))) {}

  [[nodiscard]] static Formula variable(std::string name);
  [[nodiscard]] static Formula apply(Op op, std::span<const Formula> arguments);
  [[nodiscard]] static Formula apply(Op op, std::initializer_list<Formula> arguments) {
    return apply(op, std::span(arguments));
  }

  /// A C++ function of the `arguments`, which threads call at once. It cannot be looked into, so
  /// its derivatives are central differences, good to about ten digits where it is smooth.
  [[nodiscard]] static Formula external(Function function, const std::vector<Formula>& arguments);

  [[nodiscard]] Op op() const;
  [[nodiscard]] std::span<const Formula> arguments() const;
  [[nodiscard]] std::optional<double> constant() const;  ///< Its value, if it has no variables.
  [[nodiscard]] const std::string& name() const;         ///< Of a variable.
  [[nodiscard]] const std::shared_ptr<const Function>& function() const;  ///< Of an external.
  [[nodiscard]] bool is(double value) const { return constant() == value; }

  /// Identifies the node, so that a walk can visit a shared subexpression once.
  [[nodiscard]] const void* id() const { return node_.get(); }
  [[nodiscard]] bool is_shared() const { return node_.use_count() != 1; }

  /// The formula as it was typed, or else as it was built.
  [[nodiscard]] Syntax syntax() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] Location location() const;
  [[nodiscard]] Formula typed_as(Syntax syntax, Location location) const;

 private:
  struct Node;
  struct Origin;
  explicit Formula(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  [[nodiscard]] static std::shared_ptr<Node> make_node(Op op, std::span<const Formula> arguments);

  std::shared_ptr<const Node> node_;
  std::shared_ptr<const Origin> origin_;
};

Formula operator+(const Formula& a, const Formula& b);
Formula operator-(const Formula& a, const Formula& b);
Formula operator*(const Formula& a, const Formula& b);
Formula operator/(const Formula& a, const Formula& b);
Formula operator-(const Formula& a);
Formula pow(const Formula& base, const Formula& exponent);
Formula less(const Formula& a, const Formula& b);
Formula less_equal(const Formula& a, const Formula& b);
Formula equal(const Formula& a, const Formula& b);

/// `a` where the condition is not 0, else `b`. The other one leaves no trace, not even a NaN, in
/// the value or in any derivative.
Formula select(const Formula& condition, const Formula& a, const Formula& b);

/// A function of the formula language by name: `call("atan2", {y, x})`. Also `log1p` and
/// `softplus`. Throws InputError for an unknown name or a wrong number of arguments.
Formula call(std::string_view function, const std::vector<Formula>& arguments,
             const Location& location = {});
[[nodiscard]] const std::vector<std::string>& function_names();

/// The exact partial derivative.
[[nodiscard]] Formula derivative(const Formula& f, const std::string& variable);
[[nodiscard]] std::vector<Formula> gradient(const Formula& f,
                                            const std::vector<std::string>& variables);

/// The derivative of each, which share what the formulas share.
[[nodiscard]] std::vector<Formula> derivatives(std::span<const Formula> formulas,
                                               const std::string& variable);

/// Replaces variables, all at once. With numbers for all of them, the result is constant.
[[nodiscard]] Formula substitute(const Formula& f, const std::map<std::string, Formula>& values);

/// The same operation on other arguments. It is the same node if they are the same.
[[nodiscard]] Formula with_arguments(const Formula& node, std::span<const Formula> arguments);

/// In pairs, so that a sum of thousands is not a chain of as many.
[[nodiscard]] Formula balanced_sum(std::span<const Formula> terms);

/// Each node once, arguments before their users.
[[nodiscard]] std::vector<Formula> nodes(std::span<const Formula> formulas);
[[nodiscard]] std::set<std::string> variables(const Formula& f);

/// The functions whose sign decides a comparison in `f`: it can jump or kink only where one of
/// them is zero.
[[nodiscard]] std::vector<Formula> switches(const Formula& f);

}  // namespace ritzkit
