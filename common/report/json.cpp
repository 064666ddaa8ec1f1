#include <ritzkit/common/report/answer.hpp>
#include <ritzkit/common/report/report.hpp>
#include <ritzkit/common/report/series_table.hpp>

#include <nlohmann/json.hpp>

#include <cmath>
#include <cstdint>

namespace ritzkit {
namespace {

using Json = nlohmann::ordered_json;

Json convert(const Value& value);

Json convert(std::monostate) { return nullptr; }
Json convert(bool truth) { return truth; }
Json convert(const std::string& text) { return text; }

Json convert(double number) {
  if (!std::isfinite(number)) return nullptr;
  if (std::abs(number) < 1e15 && number == std::floor(number)) {
    return static_cast<std::int64_t>(number);
  }
  return number;
}

Json convert(const Value::List& list) {
  Json result = Json::array();
  for (const Value& item : list) result.push_back(convert(item));
  return result;
}

/// One object with the members of all the parts.
Json object_of(const auto&... parts) {
  Json result = Json::object();
  auto& members = result.get_ref<Json::object_t&>();
  members.reserve((parts.size() + ...));  // Growing would copy every member.
  const auto add = [&](const auto& part) {
    for (const auto& [name, member] : part) members[name] = convert(member);
  };
  (add(parts), ...);
  return result;
}

/// The names differ, so they are not looked up, which would take long for 10,000.
Json convert(const Value::Record& record) {
  Json result = Json::object();
  auto& members = result.get_ref<Json::object_t&>();
  members.reserve(record.size());
  for (const auto& [name, member] : record) members.emplace_back(name, convert(member));
  return result;
}

Json convert(const Value& value) {
  return std::visit([](const auto& data) { return convert(data); }, value.data());
}

Value text_or_nothing(const std::string& text) { return text.empty() ? Value() : Value(text); }

Json convert(const Series& series) {
  Json result = convert(Value::Record{{"method", series.method},
                                      {"label", series.label},
                                      {"size_name", series.size_name},
                                      {"failure", text_or_nothing(series.failure)},
                                      {"rows", Value::List()}});
  for (const Row& row : series.rows) {
    const std::array history{std::pair{"history", Value::list(row.history)}};
    result["rows"].push_back(object_of(core_fields(row), history, row.details.members()));
  }
  return result;
}

Value record_of(const SectionAnswer& answer) {
  Value::List values;
  for (const AnswerValue& each : answer.values) {
    values.emplace_back(
        Value::Record{{"name", each.name},
                      {"value", each.text.empty() ? Value(each.value) : Value(each.text)},
                      {"error", each.error},
                      {"error_kind", text_or_nothing(each.error_kind)},
                      {"sd", each.sd}});
  }
  const Value trust = answer.verdict.empty() ? Value() : Value(words_for(answer.trust).name);
  return Value::Record{{"source", text_or_nothing(answer.source)},
                       {"values", values},
                       {"trust", trust},
                       {"verdict", text_or_nothing(answer.verdict)}};
}

Json convert(const Section& section) {
  Json result = convert(Value::Record{{"minimum", section.minimum},
                                      {"findings", Value::list(section.findings)},
                                      {"answer", record_of(section.answer)},
                                      {"summary", section.summary},
                                      {"series", Value::List()}});
  for (const Series& series : section.series) result["series"].push_back(convert(series));
  result.update(convert(section.more));
  return result;
}

/// Moves the results of the sections that one compares into its list. The first stays too.
Json gather_members(const Section& section, Json& root) {
  Json list = convert(section.summary);
  for (std::size_t i = 0; i < section.members.size(); ++i) {
    list[i].update(root[section.members[i]]);
    if (i > 0) root.erase(section.members[i]);
  }
  return list;
}

}  // namespace

std::string to_json(const Results& results) {
  Value::Record head{
      {"format", 1}, {"title", results.title}, {"notes", Value::list(results.notes)}};
  if (const std::optional<Sweep>& sweep = results.sweep) {
    head.emplace_back("sweep", Value::Record{{"name", sweep->name},
                                             {"values", Value::list(sweep->values)},
                                             {"shown", Value::list(sweep->shown)}});
  }
  for (const Section& section : results.sections) head.emplace_back(section.key, Value());
  Json root = convert(head);
  for (const Section& section : results.sections) root[section.key] = convert(section);
  for (const Section& section : results.sections) {
    if (section.members.empty()) continue;
    Json list = gather_members(section, root);
    root[section.key] = std::move(list);
  }
  return root.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace ritzkit
