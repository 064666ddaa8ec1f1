#include <ritzkit/common/core/limits.hpp>
#include <ritzkit/common/formula/lists.hpp>

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace ritzkit {
namespace {

constexpr const char* list_word = "list";

/// The vectors that a formula names without an index, also by way of definitions.
void collect_vectors(const Syntax& syntax, const Scope& scope, std::set<std::string>& seen,
                     std::vector<std::string>& vectors) {
  for (const Syntax& argument : syntax.arguments) collect_vectors(argument, scope, seen, vectors);
  if (syntax.kind != Syntax::Kind::name || !seen.insert(syntax.text).second) return;
  if (length_of(syntax.text, scope) > 0) {
    vectors.push_back(syntax.text);
  } else if (const Syntax* definition = scope.definition(syntax.text)) {
    collect_vectors(*definition, scope, seen, vectors);
  }
}

std::vector<std::string> vectors_in(const Syntax& syntax, const Scope& scope) {
  std::set<std::string> seen;
  std::vector<std::string> vectors;
  collect_vectors(syntax, scope, seen, vectors);
  return vectors;
}

/// Lowers a formula for one element of its vectors, and each definition in it once.
class ElementReader {
 public:
  ElementReader(Scope& scope, std::size_t element) : scope_(scope), element_(element) {}

  Formula operator()(const Syntax& syntax) {
    if (syntax.kind == Syntax::Kind::name) return named(syntax);
    if (vectors_in(syntax, scope_).empty()) return scope_.lower(syntax);
    Scope arguments;
    Syntax outer{syntax.kind, syntax.text, 0, {}, syntax.location};
    for (const Syntax& argument : syntax.arguments) {
      const std::string name = std::to_string(outer.arguments.size());
      arguments.declare({name, {}}, (*this)(argument), "an argument");
      outer.arguments.push_back({Syntax::Kind::name, name, 0, {}, argument.location});
    }
    return arguments.lower(outer);
  }

 private:
  Formula named(const Syntax& name) {
    if (length_of(name.text, scope_) > 0) {
      const Syntax number{.value = static_cast<double>(element_ + 1)};
      return scope_.lower({Syntax::Kind::index, name.text, 0, {number}, name.location});
    }
    const Syntax* definition = scope_.definition(name.text);
    if (!definition) return scope_.lower(name);
    if (!known_.contains(name.text)) known_.emplace(name.text, (*this)(*definition));
    return known_.at(name.text);
  }

  Scope& scope_;
  std::size_t element_;
  std::map<std::string, Formula> known_;
};

/// In pairs, so that a long sum makes no long chain.
Formula pairwise_sum(std::span<const Formula> terms) {
  if (terms.size() <= 1) return terms.empty() ? Formula(0) : terms[0];
  const std::size_t half = terms.size() / 2;
  return pairwise_sum(terms.first(half)) + pairwise_sum(terms.subspan(half));
}

}  // namespace

Syntax list_of(std::vector<Syntax> items, const Location& location) {
  return {Syntax::Kind::call, list_word, 0, std::move(items), location};
}

bool is_list(const Syntax& definition) {
  return definition.kind == Syntax::Kind::call && definition.text == list_word;
}

std::size_t length_of(const std::string& name, const Scope& scope) {
  if (const std::vector<Formula>* elements = scope.vector(name)) return elements->size();
  const Syntax* definition = scope.definition(name);
  return definition && is_list(*definition) ? definition->arguments.size() : 0;
}

std::vector<Formula> elements_of(const Syntax& syntax, Scope& scope) {
  const std::vector<std::string> vectors = vectors_in(syntax, scope);
  if (vectors.empty()) {
    (void)scope.lower(syntax);  // A misspelt name has a better message.
    throw InputError(syntax.location,
                     fmt::format("\"{}\" is one number, and a vector is needed here. Give a list "
                                 "under [define], as in v = [1, 2, 4], or a parameter such as "
                                 "\"v[3]\".",
                                 to_text(syntax)));
  }
  const std::size_t length = length_of(vectors[0], scope);
  for (const std::string& other : vectors) {
    if (length_of(other, scope) == length) continue;
    throw InputError(syntax.location,
                     fmt::format("{} has {} elements and {} has {}. They must have as many.",
                                 vectors[0], length, other, length_of(other, scope)));
  }
  std::vector<Formula> elements;
  for (std::size_t i = 0; i < length; ++i) elements.push_back(ElementReader(scope, i)(syntax));
  return elements;
}

Formula indexed_sum(const Syntax& call, Scope& scope) {
  const std::vector<Syntax>& arguments = call.arguments;
  if (arguments.size() != 4 || arguments[1].kind != Syntax::Kind::name) {
    throw InputError(call.location,
                     "a sum takes its term, the name of its index, and the first and the last "
                     "value of that, as in sum(a[n]*cos(n*pi*x), n, 1, 8).");
  }
  const auto whole = [&](const Syntax& limit) {
    constexpr double largest = 1e9;  // It fits an int.
    const double value = scope.lower(limit).constant().value_or(NAN);
    if (value == std::floor(value) && std::abs(value) <= largest) return static_cast<int>(value);
    throw InputError(limit.location, "the limits of a sum are fixed whole numbers.");
  };
  const int first = whole(arguments[2]), last = whole(arguments[3]);
  // Sums within sums multiply, so all of them together keep to the limit.
  static thread_local double enclosing_terms = 1;
  const double all_terms = enclosing_terms * (last - first + 1);
  constexpr double most_terms = 10 * limits::range_length;
  if (all_terms > most_terms) {
    throw InputError(call.location, fmt::format("this sum has {:g} terms, and the limit is {:g}.",
                                                all_terms, most_terms));
  }
  struct Restore {
    double terms;
    ~Restore() { enclosing_terms = terms; }
  } const restore{std::exchange(enclosing_terms, all_terms)};

  std::vector<Formula> terms;
  for (int n = first; n <= last; ++n) {
    Scope inner = scope;
    inner.declare({arguments[1].text, arguments[1].location}, n, "the index of a sum");
    terms.push_back(inner.lower(arguments[0]));
  }
  return pairwise_sum(terms);
}

}  // namespace ritzkit
