#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/study/run.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

namespace ritzkit {
namespace {

template <class T>
void append(std::vector<T>& to, std::vector<T> more) {
  to.insert(to.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

/// The series with the method and label of `like`, added without rows if it is new.
Series& matching(std::vector<Series>& all, const Series& like) {
  for (Series& series : all) {
    if (series.method == like.method && series.label == like.label) return series;
  }
  return all.emplace_back(Series{.method = like.method,
                                 .label = like.label,
                                 .size_name = like.size_name,
                                 .uniform = like.uniform,
                                 .title = like.title,
                                 .reference = like.reference,
                                 .kind = like.kind});
}

/// Adds the rows at one swept value, without their trial functions, which can be large.
void add_rows(Series& to, const Series& from, std::optional<double> at) {
  for (Row row : from.rows) {
    row.at = at;
    row.trial = nullptr;
    to.rows.push_back(std::move(row));
  }
  if (to.failure.empty()) to.failure = from.failure;
}

/// Lets [units] and [labels] use the study's own name for what a section shows under another.
void adopt_shown_names(const Section& section, Appearance& appearance) {
  for (NamedQuantity& quantity : appearance.quantities) {
    const auto found = section.shown_as.find(quantity.name.value);
    if (found != section.shown_as.end()) quantity.name.value = found->second;
  }
}

void complete(Sweep& sweep) {
  const std::set<double> values(sweep.values.begin(), sweep.values.end());
  if (values.empty() || values.size() < sweep.values.size() ||
      !std::ranges::all_of(sweep.shown, [&](double value) { return values.contains(value); })) {
    throw InputError({}, "a sweep needs values that differ, and shows only values that it has.");
  }
  if (sweep.shown.empty()) sweep.shown = {sweep.values[sweep.values.size() / 2]};
}

/// Says which swept value the parts of a section show, and keeps their file names apart.
void label(Section& section, const Sweep& sweep, std::size_t k, const Appearance& appearance) {
  const std::string value = appearance.equated(sweep.name, fmt::format("{:g}", sweep.shown[k]));
  const std::string suffix = k == 0 ? "" : fmt::format("-shown-{}", k + 1);
  const auto mark = [&](auto& items) {
    for (auto& item : items) {
      item.name += suffix;
      item.caption += fmt::format(" ({})", value);
    }
  };
  mark(section.tables);
  mark(section.worked);
  mark(section.figures);
  if (!section.answer.source.empty())
    section.answer.source = fmt::format("At {}. {}", value, section.answer.source);
  for (std::string& finding : section.findings) finding = fmt::format("At {}: {}", value, finding);
  for (Attachment& file : section.attachments) {
    file.name.replace_filename(file.name.stem().string() + suffix + file.name.extension().string());
  }
}

Section joined(std::vector<Section> shown) {
  Section whole = std::move(shown[0]);
  for (Section& more : std::span(shown).subspan(1)) {
    append(whole.findings, std::move(more.findings));
    append(whole.tables, std::move(more.tables));
    append(whole.worked, std::move(more.worked));
    append(whole.figures, std::move(more.figures));
    append(whole.attachments, std::move(more.attachments));
  }
  return whole;
}

}  // namespace

Run::Run(Results outline, std::vector<Side> sides, Request request)
    : sides_(std::move(sides)), request_(request), values_(1), results_(std::move(outline)) {
  if (std::optional<Sweep>& sweep = results_.sweep) {
    complete(*sweep);
    values_.assign(sweep->values.begin(), sweep->values.end());
  }
  results_.sections.clear();
  for (const Side& side : sides_) {
    if (std::ranges::count(sides_, side.key, &Side::key) > 1) {
      throw InputError({}, fmt::format("a run holds one {} problem. Give the other its own run, or "
                                       "sweep from one to the other.",
                                       side.key));
    }
    results_.sections.push_back({.key = side.key});
    cases_.push_back(pose_all(side));
  }
}

/// A mistake at any value shows before time is spent. Only light cases are kept, or a single one.
std::vector<Case> Run::pose_all(const Side& side) const {
  std::vector<Case> cases(values_.size());
  const auto pose = [&](std::size_t i) {
    try {
      Case posed = side.pose(values_[i].value_or(0), request_);
      if (posed.light || cases.size() == 1) cases[i] = std::move(posed);
    } catch (const InputError& error) {
      if (i == 0) throw;
      throw InputError(error.location(), fmt::format("at {} = {:g}, {}", results_.sweep->name,
                                                     *values_[i], error.message()));
    }
  };
  pose(0);
  if (cases.size() == 1) return cases;
  if (cases[0].light) {
    in_order(cases.size() - 1, [&](std::size_t i) { pose(i + 1); }, [](std::size_t) {});
  } else {
    for (std::size_t i = 1; i < cases.size(); ++i) pose(i);
  }
  if (!std::ranges::all_of(cases, &Case::light)) cases.clear();
  return cases;
}

/// The next cases to solve together. They all start from the last value that is finished.
std::vector<Case> Run::pose_batch(const Side& side, std::size_t first) const {
  constexpr std::size_t steps_per_sweep = 25;  // A start is never further back than 4% of it.
  constexpr std::size_t most = 32;             // Enough to keep the threads busy.
  const std::size_t end =
      std::min(first + std::min(values_.size() / steps_per_sweep, most), values_.size());
  std::vector<Case> batch{side.pose(*values_[first], request_)};
  for (std::size_t i = first + 1; i < end && batch[0].follows; ++i)
    batch.push_back(side.pose(*values_[i], request_));
  return batch;
}

Results Run::solve() {
  for (std::size_t i = 0; i < sides_.size(); ++i) solve_section(i);
  const std::scoped_lock lock(mutex_);
  append(results_.notes, notes());
  return results_;
}

void Run::solve_section(std::size_t index) {
  const Side& side = sides_[index];
  std::vector<Case> cases = std::exchange(cases_[index], {});
  const std::optional<Sweep>& sweep = results_.sweep;
  std::vector<Section> shown(sweep ? sweep->shown.size() : 1);
  const auto finish = [&](const Case& solved, const Comparison& comparison) {
    keep(comparison, solved.label);
    if (solved.remember)
      solved.remember(comparison, sweep ? fmt::format("{} = {:.15g}", sweep->name, *at_) : "");
    const std::size_t k = sweep ? std::ranges::find(sweep->shown, at_) - sweep->shown.begin() : 0;
    if (k == shown.size() || process_rank().index > 0) return;
    shown[k] = solved.present(comparison);
    shown[k].summary = comparison.summary;
    if (sweep) label(shown[k], *sweep, k, results_.appearance);
  };

  for (std::size_t first = 0; first < values_.size();) {
    move_to(index, values_[first]);
    std::vector<Case> batch = cases.empty() ? pose_batch(side, first) : std::exchange(cases, {});
    if (batch.size() == 1) {
      finish(batch[0],
             batch[0].solve({.on_row = [this](const Series& series) { watch(series); },
                             .on_progress = [this](const std::string& text) { hear(text); }}));
    } else {
      std::vector<Comparison> found(batch.size());
      in_order(
          batch.size(), [&](std::size_t i) { found[i] = batch[i].solve({}); },
          [&](std::size_t i) {
            move_to(index, values_[first + i]);
            finish(std::exchange(batch[i], {}), std::exchange(found[i], {}));
          });
    }
    first += batch.size();
  }
  if (process_rank().index > 0) return;

  Section section = joined(std::move(shown));
  section.key = side.key;
  const std::scoped_lock lock(mutex_);
  section.series = std::move(results_.sections[index].series);
  section.unanswered = results_.sections[index].unanswered;
  if (section.unanswered && section.answer.trust == SectionAnswer::Trust::checked) {
    section.answer.trust = SectionAnswer::Trust::doubtful;
    section.answer.verdict =
        "This value passed its checks, but another value of the sweep did not. The notes say "
        "which.";
  }
  side.conclude(section, sweep, request_);
  adopt_shown_names(section, results_.appearance);
  results_.sections[index] = std::move(section);
}

void Run::move_to(std::size_t section, std::optional<double> at) {
  const std::scoped_lock lock(mutex_);
  section_ = section;
  at_ = at;
  within_row_.clear();
}

void Run::hear(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  within_row_ = text;
}

void Run::watch(const Series& series) {
  const std::scoped_lock lock(mutex_);
  within_row_.clear();
  Series& copy = matching(in_hand_, series);
  copy.rows.clear();
  add_rows(copy, series, at_);
}

void Run::keep(const Comparison& comparison, const std::string& label) {
  const std::scoped_lock lock(mutex_);
  in_hand_.clear();
  if (comparison.unanswered) results_.sections[section_].unanswered = true;
  for (const std::string& text : comparison.notes) note(label.empty() ? text : label + ": " + text);
  for (const Series& series : comparison.series) {
    Section& section = results_.sections[section_];
    Series& whole = matching(section.series, series);
    if (at_ && whole.failure.empty() && !series.failure.empty()) {
      whole.failure = fmt::format(
          "at {}, {}", results_.appearance.equated(results_.sweep->name, fmt::format("{:g}", *at_)),
          series.failure);
    }
    add_rows(whole, series, at_);
    const std::string& whose = label.empty() ? section.key : label;
    const std::string name = sides_.size() > 1 ? whose + ", " + series.label : series.label;
    for (const std::string& text : series.notes) note(name + ": " + text);
    if (!series.failure.empty()) note(name + " failed: " + series.failure);
  }
}

void Run::note(const std::string& text) {
  const auto [found, added] = note_index_.emplace(text, notes_.size());
  if (added) notes_.push_back({text});
  std::vector<double>& values = notes_[found->second].at;
  if (at_ && (values.empty() || values.back() != *at_)) values.push_back(*at_);
}

/// Each note once, with the swept values that it holds for unless it holds for all.
std::vector<std::string> Run::notes() const {
  std::vector<std::string> all;
  for (const auto& [text, at] : notes_) {
    if (at.empty() || at.size() >= values_.size()) {
      all.push_back(text);
    } else if (at.size() <= 4) {
      all.push_back(
          fmt::format("At {} = {:g}: {}", results_.sweep->name, fmt::join(at, ", "), text));
    } else {
      all.push_back(fmt::format("At {} values of {} from {:g} to {:g}: {}", at.size(),
                                results_.sweep->name, at.front(), at.back(), text));
    }
  }
  return all;
}

Results Run::so_far() const {
  const std::scoped_lock lock(mutex_);
  Results results = results_;
  for (const Series& series : in_hand_) {
    add_rows(matching(results.sections[section_].series, series), series, at_);
  }
  return results;
}

std::string Run::progress() const {
  const std::scoped_lock lock(mutex_);
  std::string line = results_.sections[section_].key;
  if (at_) {
    const auto done = std::ranges::find(values_, at_) - values_.begin();
    line += fmt::format(", value {} of {}", done + 1, values_.size());
  }
  if (!within_row_.empty()) return line + ", " + within_row_;
  if (!in_hand_.empty() && !in_hand_.back().rows.empty()) {
    line += fmt::format(", {} done to {} unknowns", in_hand_.back().method,
                        solved_unknowns(in_hand_.back().rows.back()));
  }
  return line;
}

bool succeeded(const Results& results) {
  return std::ranges::all_of(results.sections, [](const Section& section) {
    return !section.unanswered && std::ranges::all_of(section.series, &Series::succeeded);
  });
}

}  // namespace ritzkit
