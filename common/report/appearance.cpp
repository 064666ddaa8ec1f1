#include <ritzkit/common/formula/typeset.hpp>
#include <ritzkit/common/report/appearance.hpp>

#include <algorithm>

namespace ritzkit {
namespace {

const NamedQuantity* find_quantity(const std::vector<NamedQuantity>& all, const std::string& name) {
  const auto found = std::ranges::find_if(all, [&](const NamedQuantity& quantity) {
    return display_name(quantity.name.value) == display_name(name);
  });
  return found == all.end() ? nullptr : &*found;
}

/// "theta" of "theta[2]".
std::string without_index(const std::string& name) {
  return name.ends_with(']') ? name.substr(0, name.find('[')) : name;
}

}  // namespace

std::string Appearance::unit(const std::string& name) const {
  for (const std::string& each : {name, without_index(name)}) {
    const NamedQuantity* quantity = find_quantity(quantities, each);
    if (quantity && !quantity->unit.empty()) return quantity->unit;
  }
  return "";
}

std::string Appearance::label(const std::string& name) const {
  const NamedQuantity* element = find_quantity(quantities, name);
  if (element && !element->label.empty()) return element->label;
  const NamedQuantity* vector = find_quantity(quantities, without_index(name));
  if (!vector || vector->label.empty()) return name;
  return vector->label + name.substr(without_index(name).size());
}

std::string Appearance::labelled(const std::string& text, const std::string& unit_of) const {
  const std::string stated = unit(unit_of.empty() ? text : unit_of);
  return stated.empty() ? label(text) : label(text) + " (" + stated + ")";
}

std::string Appearance::equated(const std::string& name, const std::string& value) const {
  const std::string stated = unit(name);
  return label(display_name(name)) + " = " + value + (stated.empty() ? "" : " " + stated);
}

}  // namespace ritzkit
