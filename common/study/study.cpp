#include <ritzkit/common/core/limits.hpp>
#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/formula/lists.hpp>
#include <ritzkit/common/study/read_appearance.hpp>
#include <ritzkit/common/study/study.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace ritzkit {
namespace {

/// Whether a text that may be a formula holds the name, and not only as part of a longer one.
bool mentions(const Entry& entry, const std::string& name) {
  const std::string &key = entry.key.value, text = ' ' + entry.string + ' ';
  const auto joins = [](char c) { return is_letter(c) || c == '_'; };
  const bool prose = key == "title" || key == "description" || key == "label";
  for (std::size_t at = text.find(name); !prose && at != text.npos; at = text.find(name, at + 1)) {
    const char after = text[at + name.size()];
    if (!joins(text[at - 1]) && !joins(after) && !is_digit(after)) return true;
  }
  return std::ranges::any_of(entry.children, [&](const Entry& e) { return mentions(e, name); });
}

std::vector<Entry*> adjustables(Entry& root) {
  std::vector<Entry*> all;
  for (Entry& table : root.children) {
    if (table.is(Entry::Kind::list)) {
      std::ranges::copy(adjustables(table), std::back_inserter(all));
      continue;
    }
    for (Entry& member : table.children) {
      if (table.key.value == "define") all.push_back(&member);
      if (member.key.value != "data" || !member.is(Entry::Kind::table)) continue;
      for (Entry& datum : member.children) {
        if (!datum.is(Entry::Kind::list)) all.push_back(&datum);
      }
    }
  }
  return all;
}

/// The first entry with this key, at any depth; null if there is none.
const Entry* find_anywhere(const Entry& parent, const std::string& key) {
  for (const Entry& child : parent.children) {
    if (parent.is(Entry::Kind::table) && child.key.value == key) return &child;
    if (const Entry* found = find_anywhere(child, key)) return found;
  }
  return nullptr;
}

void refuse_to_set_list(const Entry* entry) {
  if (!entry || !entry->is(Entry::Kind::list)) return;
  entry->fail(
      fmt::format("\"{}\" holds a list, and --set changes only a single value. Edit the list in "
                  "the study, or write a name from [define] in it and set that.",
                  entry->key.value));
}

void require_name(const Text& name) {
  if (is_name(name.value)) return;
  throw InputError(name.location, fmt::format("\"{}\" cannot be a name in a formula. Use letters, "
                                              "digits and _, and start with a letter.",
                                              name.value));
}

/// A formula, or a list of them for a vector.
Syntax definition_of(const Entry& entry) {
  if (!entry.is(Entry::Kind::list)) return entry.syntax();
  std::vector<Syntax> items;
  for (const Entry& item : entry.one_or_more()) items.push_back(item.syntax());
  return list_of(std::move(items), entry.location);
}

std::vector<double> sweep_values(const Entry& entry, const Scope& scope) {
  if (entry.string.find("..") != std::string::npos) {
    const std::vector<int> whole = entry.sizes(scope, -1'000'000'000, 1'000'000'000);
    return {whole.begin(), whole.end()};
  }
  if (!entry.is(Entry::Kind::table)) return entry.numbers(scope);
  entry.allow({"from", "to", "points"});
  const double from = entry.at("from").number(scope), to = entry.at("to").number(scope);
  const int last = entry.at("points").integer(scope, 2, limits::sweep_points) - 1;
  std::vector<double> values{from};
  for (int i = 1; i < last; ++i) values.push_back((from * (last - i) + to * i) / last);
  values.push_back(to);
  return values;
}

}  // namespace

Study::Study(std::shared_ptr<const Source> source, std::vector<ProblemKind> kinds,
             const std::vector<std::string>& settings)
    : kinds_(std::move(kinds)) {
  const std::filesystem::path file = source->name;
  for (const ProblemKind& kind : kinds_) {
    if (kind.translate && lower_case(file.extension().string()) == kind.extension) {
      source =
          std::make_shared<Source>(Source{source->name, kind.translate(source, outline_.notes)});
    }
  }
  root_ = parse_toml(source);
  outline_.title = file.stem().string();
  read_outline(settings);
}

Study::Study(Entry root, std::string title, std::vector<ProblemKind> kinds,
             const std::vector<std::string>& settings)
    : kinds_(std::move(kinds)), root_(std::move(root)), outline_{.title = std::move(title)} {
  read_outline(settings);
}

void Study::read_outline(const std::vector<std::string>& settings) {
  std::vector<std::string> problems;
  for (const ProblemKind& kind : kinds_) problems.push_back(kind.key);
  std::vector<std::string> keys{"title", "description", "define", "sweep"};
  keys.insert(keys.end(), problems.begin(), problems.end());
  keys.insert(keys.end(), appearance_keys.begin(), appearance_keys.end());
  root_.allow(keys);

  if (const Entry* title = root_.find("title")) outline_.title = title->text().value;
  if (const Entry* text = root_.find("description"))
    outline_.description = trimmed(text->text().value);
  std::erase_if(kinds_, [&](const ProblemKind& kind) { return !root_.find(kind.key); });
  if (kinds_.empty()) {
    root_.fail(
        fmt::format("the study has nothing to solve. Add one of the tables [{}]; "
                    "\"ritzkit examples\" lists studies to start from.",
                    fmt::join(problems, "], [")));
  }

  for (const std::string& setting : settings) apply_setting(setting);
  definitions().check_definitions();
  if (const Entry* sweep = root_.find("sweep")) read_sweep(*sweep);
  outline_.appearance = read_appearance(root_, definitions());
}

std::vector<Side> Study::sides() const {
  const auto forward = std::ranges::find_if(kinds_, [](auto& k) { return k.forward != nullptr; });
  const auto model = std::ranges::find_if(kinds_, [](auto& k) { return k.inverse != nullptr; });
  const bool is_inverse =
      forward != kinds_.end() && model != kinds_.end() && uses_solution(*model, *forward);

  std::vector<Side> all;
  if (is_inverse) {
    const ForwardSide solution = forward->forward(reader(*forward));
    all = sides_of(model->inverse(solution));
    all.push_back(solution.side);
  }
  for (auto kind = kinds_.begin(); kind != kinds_.end(); ++kind) {
    if (is_inverse && (kind == forward || kind == model)) continue;
    std::ranges::move(sides_of(*kind), std::back_inserter(all));
  }
  return all;
}

Reader Study::reader(const ProblemKind& kind) const {
  return [study = std::make_shared<Study>(*this), key = kind.key](double at) {
    return study->read(key, at);
  };
}

std::vector<Side> Study::sides_of(const ProblemKind& kind) const {
  const Entry& entry = root_.at(kind.key);
  if (!kind.several || !entry.is(Entry::Kind::list) || entry.items().empty())
    return {kind.side(reader(kind))};
  std::vector<Reader> readers;
  for (std::size_t i = 0; i < entry.items().size(); ++i) {
    readers.emplace_back([read = reader(kind), i](double at) {
      Reading list = read(at);
      return Reading{list.table.items()[i], std::move(list.scope), std::move(list.symbols)};
    });
  }
  return kind.several(readers);
}

bool Study::uses_solution(const ProblemKind& model, const ProblemKind& forward) const {
  const Reader read = reader(forward);
  const Reading reading = read(outline_.sweep ? outline_.sweep->values[0] : 0);
  return asks_for_solution(root_.at(model.key), reading.scope, forward.solution_names(reading));
}

Reading Study::read(const std::string& key, double at) {
  const std::vector<Entry*> swept =
      outline_.sweep ? adjustable(outline_.sweep->name) : std::vector<Entry*>();
  for (Entry* entry : swept) *entry = {Entry::Kind::number, entry->key, entry->location, at};
  Scope scope = definitions();
  if (outline_.sweep && swept.empty()) {
    const Entry& name = root_.at("sweep").at(outline_.sweep->name);
    scope.define(name.key, Entry{Entry::Kind::number, name.key, name.location, at}.syntax());
  }
  Symbols symbols;
  if (outline_.sweep) {
    const std::string& name = outline_.sweep->name;
    symbols = {{{name, "swept"}}, fmt::format("{} = {:g}", display_name(name), at)};
  }
  return {root_.at(key), std::move(scope), std::move(symbols)};
}

std::vector<Entry*> Study::adjustable(const std::string& name) {
  std::vector<Entry*> found = adjustables(root_);
  std::erase_if(found, [&](const Entry* entry) { return entry->key.value != name; });
  return found;
}

Scope Study::definitions() const {
  Scope scope;
  if (const Entry* table = root_.find("define")) {
    for (const Entry& entry : table->members()) {
      require_name(entry.key);
      scope.define(entry.key, definition_of(entry));
    }
  }
  return scope;
}

void Study::apply_setting(const std::string& setting) {
  const Location start{std::make_shared<Source>(Source{"--set", setting})};
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos)
    throw InputError(start, "write --set NAME=VALUE, without spaces.");
  const std::string name(trimmed(setting.substr(0, equals)));
  if (const Entry* sweep = root_.find("sweep"); sweep && sweep->find(name)) {
    sweep->at(name).fail(
        fmt::format("\"{}\" is swept, so --set cannot fix it. Move it to [define].", name));
  }
  const std::vector<Entry*> entries = adjustable(name);
  for (const Entry* entry : entries) refuse_to_set_list(entry);
  if (entries.empty()) {
    refuse_to_set_list(find_anywhere(root_, name.substr(0, name.find('['))));
    std::vector<std::string> names;
    for (const Entry* other : adjustables(root_)) {
      if (!other->is(Entry::Kind::list)) names.push_back(other->key.value);
    }
    const Entry* define = root_.find("define");
    (define ? *define : root_)
        .fail(fmt::format(
            "--set names \"{}\", which is neither in [define] nor a single number in data.{}", name,
            suggestion(name, names)));
  }
  for (Entry* entry : entries)
    *entry = {Entry::Kind::text, entry->key, start.advanced(equals + 1), 0,
              setting.substr(equals + 1)};
}

void Study::read_sweep(const Entry& table) {
  const Entry* swept = nullptr;
  for (const Entry& entry : table.members()) {
    if (entry.key.value == "show") continue;
    if (swept) {
      throw InputError(
          entry.key.location,
          fmt::format(
              "a study sweeps one name, and it has \"{}\" already. Move \"{}\" to [define].",
              swept->key.value, entry.key.value));
    }
    swept = &entry;
  }
  if (!swept) table.fail("the sweep has no name. Add a line such as k = [1, 2, 4].");
  require_name(swept->key);

  const Scope scope = definitions();
  Sweep sweep{swept->key.value, sweep_values(*swept, scope)};
  const std::set<double> distinct(sweep.values.begin(), sweep.values.end());
  if (distinct.size() < sweep.values.size())
    swept->fail("a value comes twice in this sweep. Give each once.");
  if (distinct.size() > limits::sweep_points) {
    swept->fail(fmt::format("the sweep has {} values, and the limit is {}.", distinct.size(),
                            limits::sweep_points));
  }
  const auto uses_it = [&](const Entry& entry) {
    return std::ranges::count(appearance_keys, entry.key.value) == 0 && mentions(entry, sweep.name);
  };
  if (std::ranges::none_of(root_.children, uses_it)) {
    throw InputError(swept->key.location,
                     fmt::format("no formula uses \"{}\", so sweeping it would change nothing. Put "
                                 "it in a formula, in quotes.",
                                 sweep.name));
  }

  const Entry* show = table.find("show");

  for (const double wanted : show ? show->numbers(scope) : std::vector<double>()) {
    constexpr double rounding = 1e-9;  // In the ends of a computed range.
    const double least = *distinct.begin(), most = *distinct.rbegin(),
                 slack = rounding * (most - least);
    if (wanted < least - slack || wanted > most + slack) {
      show->fail(fmt::format("{:g} is outside the sweep. Show values from {:g} to {:g}.", wanted,
                             least, most));
    }
    const double nearest =
        std::ranges::min(sweep.values, {}, [&](double v) { return std::abs(v - wanted); });
    if (std::abs(nearest - wanted) > slack) {
      outline_.notes.push_back(fmt::format("The sweep skips {0} = {1:g}, so {0} = {2:g} is shown.",
                                           sweep.name, wanted, nearest));
    }
    if (std::ranges::count(sweep.shown, nearest) == 0) sweep.shown.push_back(nearest);
  }
  outline_.sweep = std::move(sweep);
}

}  // namespace ritzkit
