#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/study/run.hpp>

#include <fmt/format.h>

#include <algorithm>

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
  return all.emplace_back(Series{like.method, like.label, like.size_name, like.uniform});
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

/// Says which swept value the parts of a section show, and keeps their file names apart.
void label(Section& section, const Sweep& sweep, std::size_t k) {
  const std::string value = fmt::format("{} = {:g}", sweep.name, sweep.shown[k]);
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

Run::Run(Study study, const std::vector<ProblemKind>& kinds, Request request)
    : study_(std::move(study)),
      request_(std::move(request)),
      values_(1),
      results_(study_.outline()) {
  request_.sweep = results_.sweep;
  if (request_.sweep) values_.assign(request_.sweep->values.begin(), request_.sweep->values.end());
  for (const Section& section : results_.sections) {
    sides_.push_back(std::ranges::find(kinds, section.key, &ProblemKind::key)->make(request_));
    for (const std::optional<double> at : values_) {
      try {
        study_.read(section.key, *sides_.back(), at);
      } catch (const InputError& error) {
        if (at == values_[0]) throw;
        throw InputError(error.location(), fmt::format("at {} = {:g}, {}", request_.sweep->name,
                                                       *at, error.message()));
      }
    }
  }
}

Results Run::solve() {
  for (std::size_t i = 0; i < sides_.size(); ++i) solve_section(i);
  const std::scoped_lock lock(mutex_);
  append(results_.notes, notes());
  return results_;
}

void Run::solve_section(std::size_t index) {
  Side& side = *sides_[index];
  const std::string key = results_.sections[index].key;
  const std::optional<Sweep>& sweep = request_.sweep;
  const Monitor monitor{.on_row = [this](const Series& series) { watch(series); }};

  std::vector<Section> shown(sweep ? sweep->shown.size() : 1);
  for (const std::optional<double> at : values_) {
    {
      const std::scoped_lock lock(mutex_);
      section_ = index;
      at_ = at;
    }
    if (values_.size() > 1) study_.read(key, side, at);
    const Comparison comparison = side.solve(monitor);
    keep(comparison);

    const std::size_t k = sweep ? std::ranges::find(sweep->shown, at) - sweep->shown.begin() : 0;
    if (k == shown.size() || process_rank().index > 0) continue;
    shown[k] = side.present(comparison);
    shown[k].summary = comparison.summary;
    if (sweep) label(shown[k], *sweep, k);
  }
  if (process_rank().index > 0) return;

  Section section = joined(std::move(shown));
  section.key = key;
  section.series = results_.sections[index].series;
  side.conclude(section);
  const std::scoped_lock lock(mutex_);
  results_.sections[index] = std::move(section);
}

void Run::watch(const Series& series) {
  const std::scoped_lock lock(mutex_);
  Series& copy = matching(in_hand_, series);
  copy.rows.clear();
  add_rows(copy, series, at_);
}

void Run::keep(const Comparison& comparison) {
  const std::scoped_lock lock(mutex_);
  in_hand_.clear();
  for (const std::string& text : comparison.notes) note(text);
  for (const Series& series : comparison.series) {
    Section& section = results_.sections[section_];
    add_rows(matching(section.series, series), series, at_);
    const std::string name = sides_.size() > 1 ? section.key + ", " + series.label : series.label;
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
          fmt::format("At {} = {:g}: {}", request_.sweep->name, fmt::join(at, ", "), text));
    } else {
      all.push_back(fmt::format("At {} values of {} from {:g} to {:g}: {}", at.size(),
                                request_.sweep->name, at.front(), at.back(), text));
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
  if (!in_hand_.empty() && !in_hand_.back().rows.empty()) {
    line += fmt::format(", {} done to {} unknowns", in_hand_.back().method,
                        in_hand_.back().rows.back().unknowns);
  }
  return line;
}

bool succeeded(const Results& results) {
  return std::ranges::all_of(results.sections, [](const Section& section) {
    return std::ranges::all_of(section.series, &Series::succeeded);
  });
}

}  // namespace ritzkit
