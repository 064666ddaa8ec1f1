#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/formula/typeset.hpp>
#include <ritzkit/common/study/read_appearance.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit {
namespace {

/// In cm. Below it the labels leave no room for the plot, and above it a PNG takes too much memory.
constexpr Range figure_sizes{4, 100};

/// In characters; more fit on no figure.
constexpr std::size_t longest_label = 200;

/// A double has no more.
constexpr int most_table_digits = 16;

std::string read_label(const Entry& entry) {
  const std::string text = entry.text().value;
  const std::size_t length = characters(text).size();
  if (length > longest_label) {
    entry.fail(fmt::format("{} has {} characters, and the limit is {}. Shorten it.",
                           entry.key.value, length, longest_label));
  }
  return printable(text);
}

AskedRange read_axis_range(const Entry& entry, const Scope& scope) {
  if (!entry.is(Entry::Kind::list) || entry.items().size() != 2) {
    entry.fail(fmt::format("{0} needs its two ends, as in {0} = [0, 2].", entry.key.value));
  }
  const double from = entry.items()[0].number(scope), to = entry.items()[1].number(scope);
  if (from >= to) {
    entry.fail(
        fmt::format("{} runs from {:g} to {:g}. Give the lower end first, and two that differ.",
                    entry.key.value, from, to));
  }
  // Ticks could not be told apart on a narrower axis, and its arithmetic would fail on a wider one.
  constexpr double least_share = 1e-9;
  constexpr Range sizes{1e-280, 1e280};
  const double size = std::max(std::abs(from), std::abs(to));
  if (to - from < least_share * size || size < sizes.from || size > sizes.to) {
    entry.fail(
        fmt::format("no axis can be drawn from {} to {}. The ends must differ within their first "
                    "nine digits, and be between {:g} and {:g} in size.",
                    from, to, sizes.from, sizes.to));
  }
  return {{from, to}, entry.location};
}

double read_figure_size(const Entry& entry, const Scope& scope) {
  const double size = entry.number(scope);
  if (size < figure_sizes.from || size > figure_sizes.to) {
    entry.fail(fmt::format("{} is in cm and must be from {:g} to {:g}, but it is {:g}.",
                           entry.key.value, figure_sizes.from, figure_sizes.to, size));
  }
  return size;
}

FigureSettings read_figure(const Entry& table, const Scope& scope) {
  if (!table.is(Entry::Kind::table)) {
    throw InputError(
        table.key.location,
        fmt::format("\"{}\" needs a figure. Put it under [figures.NAME], where NAME is "
                    "that of a file in figures/, such as dirichlet-solution.",
                    table.key.value));
  }
  for (const char* extension : {"svg", "pdf", "png", "gp", "csv"}) {
    if (!table.find(extension)) continue;
    throw InputError(table.key.location, fmt::format("name the figure without .{}: [figures.{}].",
                                                     extension, table.key.value));
  }
  table.allow({"title", "xlabel", "ylabel", "xrange", "yrange", "width", "height"});
  FigureSettings settings{table.key};
  if (const Entry* entry = table.find("title")) settings.title = read_label(*entry);
  if (const Entry* entry = table.find("xlabel")) settings.xlabel = read_label(*entry);
  if (const Entry* entry = table.find("ylabel")) settings.ylabel = read_label(*entry);
  if (const Entry* entry = table.find("xrange")) settings.xrange = read_axis_range(*entry, scope);
  if (const Entry* entry = table.find("yrange")) settings.yrange = read_axis_range(*entry, scope);
  if (const Entry* entry = table.find("width")) settings.width = read_figure_size(*entry, scope);
  if (const Entry* entry = table.find("height")) settings.height = read_figure_size(*entry, scope);
  return settings;
}

TableSettings read_table_settings(const Entry& table, const Scope& scope) {
  table.allow({"digits", "columns"});
  TableSettings settings;
  if (const Entry* digits = table.find("digits")) {
    settings.digits = digits->integer(scope, 1, most_table_digits);
  }
  if (const Entry* columns = table.find("columns")) {
    for (const Entry& column : columns->one_or_more()) settings.columns.push_back(column.text());
  }
  return settings;
}

/// The quantity with this name, which is added if it is new.
NamedQuantity& quantity_called(const Text& name, std::vector<NamedQuantity>& all) {
  for (NamedQuantity& quantity : all) {
    if (display_name(quantity.name.value) == display_name(name.value)) return quantity;
  }
  return all.emplace_back(NamedQuantity{name});
}

}  // namespace

Appearance read_appearance(const Entry& root, const Scope& scope) {
  const auto members_of = [&](std::string_view key) {
    const Entry* table = root.find(key);
    return table ? table->members() : std::span<const Entry>();
  };
  Appearance appearance;
  for (const Entry& figure : members_of("figures")) {
    appearance.figures.push_back(read_figure(figure, scope));
  }
  if (const Entry* table = root.find("tables"))
    appearance.tables = read_table_settings(*table, scope);
  for (const Entry& unit : members_of("units")) {
    quantity_called(unit.key, appearance.quantities).unit = read_label(unit);
  }
  for (const Entry& label : members_of("labels")) {
    quantity_called(label.key, appearance.quantities).label = read_label(label);
  }
  return appearance;
}

}  // namespace ritzkit
