#include <ritzkit/common/core/limits.hpp>
#include <ritzkit/common/formula/lists.hpp>
#include <ritzkit/common/formula/scope.hpp>
#include <ritzkit/common/formula/vocabulary.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace ritzkit {
namespace {

bool among(const std::vector<std::string>& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

std::vector<std::string> joined(std::vector<std::string> a, const std::vector<std::string>& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

std::string cure_for_name(const std::string& name, std::vector<std::string> names) {
  if (among(function_names(), name)) return fmt::format(" It is a function: write {}(…).", name);
  names = joined(std::move(names), {"pi", "π"});
  for (const std::string& first : names) {
    if (name.starts_with(first) && among(names, name.substr(first.size()))) {
      return fmt::format(" For a product write {}*{}.", first, name.substr(first.size()));
    }
  }
  names.pop_back();
  const std::string hint = suggestion(name, names);
  return hint.ends_with('?') ? hint : hint + " Other names go under [define].";
}

/// Counts a level of recursion for as long as it lives.
class Descent {
 public:
  Descent(int& depth, const Location& location) : depth_(depth) {
    if (depth_ >= 2 * limits::formula_depth) {
      throw InputError(location, fmt::format("with its definitions written out, the formula chains "
                                             "more than {} operations, which is the limit.",
                                             limits::formula_depth));
    }
    ++depth_;
  }
  Descent(const Descent&) = delete;
  ~Descent() { --depth_; }

 private:
  int& depth_;
};

}  // namespace

void Scope::add(const Text& name, Meaning meaning) {
  const auto [found, added] = meanings_.emplace(name.value, meaning);
  if (added) return;
  // Point at whichever of the two the user typed.
  const bool typed = name.location.source && name.location.source->text != name.value;
  const Meaning &earlier = found->second, &other = typed ? earlier : meaning;
  throw InputError(typed ? name.location : earlier.location,
                   fmt::format("\"{}\" is already {}. Give one of the two another name.",
                               name.value, other.role));
}

void Scope::define(const Text& name, Syntax definition) {
  add(name, {"defined in [define] or [sweep]", name.location,
             std::make_shared<const Syntax>(std::move(definition))});
}

void Scope::declare(const Text& name, Formula meaning, const std::string& role) {
  add(name, {role, name.location, nullptr, std::move(meaning)});
}

void Scope::declare_vector(const Text& name, std::vector<Formula> elements,
                           const std::string& role) {
  add(name, {.role = role,
             .location = name.location,
             .elements = std::make_shared<const std::vector<Formula>>(std::move(elements))});
}

const std::vector<Formula>* Scope::vector(const std::string& name) const {
  return has(name) ? meanings_.at(name).elements.get() : nullptr;
}

void Scope::declare_function(const std::string& name, Special function) {
  special_[name] = std::move(function);
}

void Scope::extend(Extension extension, std::vector<std::string> names,
                   std::vector<std::string> functions) {
  extension_ = std::move(extension);
  more_names_ = std::move(names);
  more_functions_ = std::move(functions);
}

std::vector<std::string> Scope::names() const {
  std::vector<std::string> all;
  for (const auto& [name, meaning] : meanings_) all.push_back(name);
  return joined(std::move(all), more_names_);
}

const Syntax* Scope::definition(const std::string& name) const {
  return has(name) ? meanings_.at(name).definition.get() : nullptr;
}

void Scope::check_definitions() const {
  // Whatever a side may yet give a meaning to stands for an unknown.
  Scope open = *this;
  open.special_.clear();
  open.extend([](const Syntax& syntax, Scope& scope) {
    for (const Syntax& argument : syntax.arguments) (void)scope.lower(argument);
    return Formula::variable(syntax.text);
  });
  for (auto& [name, meaning] : open.meanings_) {  // So does a vector, whatever its index.
    if (meaning.elements) meaning = {.formula = Formula::variable(name)};
    if (!meaning.definition || !is_list(*meaning.definition)) continue;
    Syntax items = *meaning.definition;
    items.text = "items";
    meaning.definition = std::make_shared<const Syntax>(std::move(items));
  }
  for (const auto& [name, meaning] : meanings_) {
    if (!meaning.definition) continue;
    (void)open.lower({.kind = Syntax::Kind::name, .text = name, .location = meaning.location});
  }
}

Formula Scope::lower_name(const Syntax& name) {
  Meaning& meaning = meanings_.at(name.text);
  if (meaning.formula) return *meaning.formula;
  if (const std::size_t length = length_of(name.text, *this); length > 0) {
    throw InputError(name.location,
                     fmt::format("\"{0}\" is a vector of {1} numbers, and one is needed here. "
                                 "Write {0}[1], or make a field of them with tiles({0}, …).",
                                 name.text, length));
  }
  if (meaning.expanding) {
    std::vector<std::string> circle;
    for (const auto& [other, state] : meanings_) {
      if (state.expanding) circle.push_back(other);
    }
    throw InputError(name.location,
                     fmt::format("\"{}\" is defined in terms of itself, by way of {}. Give one of "
                                 "these a value of its own.",
                                 name.text, fmt::join(circle, ", ")));
  }
  meaning.expanding = true;
  meaning.formula = lower(*meaning.definition);
  meaning.expanding = false;
  return *meaning.formula;
}

Formula Scope::lower_element(const Syntax& index) {
  const std::size_t length = length_of(index.text, *this);
  const std::optional<double> i = lower(index.arguments[0]).constant();
  if (i && *i >= 1 && *i <= static_cast<double>(length) && *i == std::floor(*i)) {
    const std::size_t place = static_cast<std::size_t>(*i) - 1;
    const Syntax* list = definition(index.text);
    return list ? lower(list->arguments[place]) : (*vector(index.text))[place];
  }
  throw InputError(index.location,
                   fmt::format("there is no element {}. The index is a whole number from 1 to {}.",
                               to_text(index), length));
}

Formula Scope::lower(const Syntax& syntax) {
  using Kind = Syntax::Kind;
  const Descent descent(depth_, syntax.location);
  const std::string& word = syntax.text;
  if (syntax.kind == Kind::number) return syntax.value;
  if (syntax.kind == Kind::name && has(word)) return lower_name(syntax);
  if (syntax.kind == Kind::index && length_of(word, *this) > 0) return lower_element(syntax);
  if (syntax.kind == Kind::call && special_.contains(word)) return special_.at(word)(syntax, *this);
  if (const Extension& first = syntax.kind == Kind::operation ? overload_ : extension_) {
    if (std::optional<Formula> meaning = first(syntax, *this)) return *meaning;
  }

  if (syntax.kind != Kind::operation && word.ends_with('\'')) {
    throw InputError(syntax.location,
                     "a prime has no meaning here. It stands for a derivative only in a functional "
                     "or a condition. Write the derivative out, or leave the quote out.");
  }
  if (syntax.kind == Kind::name) {
    if (const std::optional<double> value = named_constant(word)) return *value;
    throw InputError(syntax.location, fmt::format("the name \"{}\" means nothing here.{}", word,
                                                  cure_for_name(word, names())));
  }
  if (syntax.kind == Kind::index) {
    throw InputError(syntax.location, fmt::format("\"{0}\" is not a vector, so it takes no index. "
                                                  "For a function write {0}(…).",
                                                  word));
  }
  if (syntax.kind == Kind::call && !among(function_names(), word)) {
    const bool value = among(names(), word) || named_constant(word);
    throw InputError(
        syntax.location,
        fmt::format("there is no function \"{}\".{}", word,
                    value ? fmt::format(" For a product write {}*(…).", word)
                          : suggestion(word, joined(function_names(), more_functions_))));
  }
  std::vector<Formula> arguments;
  for (const Syntax& argument : syntax.arguments) arguments.push_back(lower(argument));
  return syntax.kind == Kind::call ? call(word, arguments, syntax.location)
                                   : operate(word, arguments);
}

Formula Scope::formula(const Text& text) const {
  Syntax syntax = parse(text);
  const Formula result = Scope(*this).lower(syntax);
  return result.typed_as(std::move(syntax), text.location);
}

}  // namespace ritzkit
