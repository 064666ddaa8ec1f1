#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/formula/lexer.hpp>
#include <ritzkit/common/formula/lists.hpp>
#include <ritzkit/common/formula/vocabulary.hpp>
#include <ritzkit/common/study/as_typed.hpp>

#include <algorithm>

namespace ritzkit {
namespace {

/// None if the text is no mathematics, like the name of a file or of a group.
std::vector<std::string> names_in(const Text& text) {
  std::vector<std::string> names;
  try {
    for (const Token& token : tokenize(text)) {
      if (token.kind == Token::Kind::name) names.emplace_back(without_primes(token.text));
    }
  } catch (const InputError&) {
    return {};
  }
  return names;
}

void note_names(const Text& text, const Scope& scope, const Symbols& symbols, AsTyped& typed) {
  for (const std::string& name : names_in(text)) {
    if (!typed.names.insert(name).second) continue;
    if (const auto symbol = symbols.meanings.find(name); symbol != symbols.meanings.end()) {
      typed.symbols.meanings.insert(*symbol);
    } else if (const Syntax* formula = scope.definition(name)) {
      typed.definitions.push_back({name, *formula});
      note_names(to_text(*formula), scope, symbols, typed);
    }
  }
}

void note_names(const Entry& entry, const Scope& scope, const Symbols& symbols, AsTyped& typed) {
  if (entry.is(Entry::Kind::text) && entry.key.value != "label")
    note_names(entry.text(), scope, symbols, typed);
  for (const Entry& child : entry.children) note_names(child, scope, symbols, typed);
}

}  // namespace

AsTyped::AsTyped(const Entry& table, const Scope& scope, const Symbols& all_symbols,
                 const std::vector<std::string>& keys) {
  note_names(table, scope, all_symbols, *this);
  symbols.where = all_symbols.where;
  for (const std::string& key : keys) {
    if (const Entry* entry = table.find(key)) entries.children.push_back(*entry);
  }
}

std::vector<Math> AsTyped::definition_lines() const {
  std::vector<Math> lines;
  for (const Definition& each : definitions) {
    const std::vector<Syntax>& items = each.formula.arguments;
    const auto item = [&](std::size_t i) { return items[i]; };
    lines.push_back(
        typeset_name(each.name) + notation(" = ") +
        (is_list(each.formula) ? typeset_list(items.size(), item) : typeset(each.formula)));
  }
  for (const auto& [name, meaning] : symbols.meanings)
    lines.push_back(typeset_name(name) + words(" is " + meaning));
  return lines;
}

bool has_names(const Syntax& formula) {
  if (formula.kind == Syntax::Kind::name) return !named_constant(formula.text);
  return formula.kind == Syntax::Kind::index ||
         std::ranges::any_of(formula.arguments, [](const Syntax& a) { return has_names(a); });
}

bool has_names(const Entry& entry) {
  if (entry.is(Entry::Kind::text)) return has_names(entry.syntax());
  return std::ranges::any_of(entry.children, [](const Entry& e) { return has_names(e); });
}

Math typeset_entry(const Entry& entry) {
  const bool is_table = entry.is(Entry::Kind::table);
  if (!is_table && !entry.is(Entry::Kind::list)) return typeset(entry.syntax());
  Math items;
  for (const Entry& item : entry.children) {
    if (!items.text.empty()) items = std::move(items) + notation(", ");
    if (is_table) items = std::move(items) + words(item.key.value + " ");
    items = std::move(items) + typeset_entry(item);
  }
  return notation("(") + items + notation(")");
}

Math typeset_list(std::size_t length, const std::function<Syntax(std::size_t)>& item) {
  constexpr std::size_t most_written_out = 10, first_few = 4;
  const bool abridged = length > most_written_out;
  Math list = notation("(");
  for (std::size_t i = 0; i < (abridged ? first_few : length); ++i)
    list = std::move(list) + notation(i == 0 ? "" : ", ") + typeset(item(i));
  if (!abridged) return list + notation(")");
  return list + notation(", …, ") + typeset(item(length - 1)) + notation(")") +
         words(", " + counted(length, "value"));
}

Math typeset_name(const std::string& name) { return typeset({Syntax::Kind::name, name}); }

}  // namespace ritzkit
