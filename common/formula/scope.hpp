#pragma once

#include <ritzkit/common/formula/formula.hpp>
#include <ritzkit/common/formula/syntax.hpp>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ritzkit {

/// What names mean. A definition is expanded where it is used, so it may mention variables that
/// a later copy of the scope declares. Any name may hide `pi` or `e`, or equal a function's.
class Scope {
 public:
  /// Gives a meaning to names, calls and indices that the scope itself does not know, or returns
  /// nothing. It is asked before `pi`, `e` and the built-in functions.
  using Extension = std::function<std::optional<Formula>(const Syntax&, Scope&)>;

  /// These throw InputError if the name has a meaning already. `role` completes "… is already":
  /// "a coordinate", "a parameter".
  void define(const Text& name, Syntax definition);
  void declare(const Text& name, Formula meaning, const std::string& role);

  /// A vector, whose elements `v[1]`, `v[2]`, … have these meanings.
  void declare_vector(const Text& name, std::vector<Formula> elements, const std::string& role);

  /// What `declare_vector` gave the name; null for any other.
  [[nodiscard]] const std::vector<Formula>* vector(const std::string& name) const;

  /// A function that takes its arguments as they were written, such as `tiles`. Unlike an
  /// extension, it stays when the scope is extended.
  using Special = std::function<Formula(const Syntax& call, Scope&)>;
  void declare_function(const std::string& name, Special function);

  /// `names` and `functions` are offered as suggestions for a misspelling.
  void extend(Extension extension, std::vector<std::string> names = {},
              std::vector<std::string> functions = {});

  /// Gives an operation another meaning, as that of a product with a matrix, or returns nothing.
  void overload(Extension operation) { overload_ = std::move(operation); }

  [[nodiscard]] bool has(const std::string& name) const { return meanings_.contains(name); }
  [[nodiscard]] std::vector<std::string> names() const;

  /// What `define` gave the name; null for any other.
  [[nodiscard]] const Syntax* definition(const std::string& name) const;

  /// Throws InputError if definitions refer to each other in a circle.
  void check_definitions() const;

  /// The formula that the syntax means. Throws InputError for a name or function with no meaning.
  [[nodiscard]] Formula lower(const Syntax& syntax);

  /// Parses and lowers. The result remembers its text and place, for messages.
  [[nodiscard]] Formula formula(const Text& text) const;

 private:
  struct Meaning {
    std::string role;
    Location location;
    std::shared_ptr<const Syntax> definition;
    std::optional<Formula> formula;  ///< Of a definition, once it has been expanded.
    bool expanding = false;
    std::shared_ptr<const std::vector<Formula>> elements;  ///< Of a vector.
  };

  void add(const Text& name, Meaning meaning);
  Formula lower_name(const Syntax& name);
  Formula lower_element(const Syntax& index);

  std::map<std::string, Meaning> meanings_;
  std::map<std::string, Special> special_;
  Extension extension_, overload_;
  std::vector<std::string> more_names_, more_functions_;
  int depth_ = 0;
};

}  // namespace ritzkit
