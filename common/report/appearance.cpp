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

std::string Appearance::labelled(const std::string& text, const std::string& unit_of) const {
  const NamedQuantity* element = find_quantity(quantities, text);
  const NamedQuantity* vector = find_quantity(quantities, without_index(text));
  std::string label = text;
  if (element && !element->label.empty()) {
    label = element->label;
  } else if (vector && !vector->label.empty()) {
    label = vector->label + text.substr(without_index(text).size());
  }
  const std::string stated = unit(unit_of.empty() ? text : unit_of);
  return stated.empty() ? label : label + " (" + stated + ")";
}

}  // namespace ritzkit
