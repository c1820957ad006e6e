#include <blockfold/detail/quantile/search.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/quantile/brackets.hpp>
#include <blockfold/detail/quantile/radix_select.hpp>

// Every pass tallies all of a group's cells, so it tells exactly which slot each pick is in, wherever the
// brackets were. A pick at the end of a bracket is then known, one among the kept cells is found there, and
// any other is left to the next pass with a narrower range. All ranks make the same choices, because they
// make them from the same merged numbers.
//
// A started call does not wait in a collective, so what follows one is in `then`, and what lasts across one
// is a member.

namespace blockfold::detail::quantile {
namespace {

constexpr std::int64_t parts_for_a_pick = 24;

/// A range that holds some picks, and whose cells have been counted.
struct Open {
  std::int64_t group;
  Range range;
  std::int64_t own_cells;
  std::int64_t picks;
};

/// More cells than are likely to be where so many samples are, if each stands for `spacing` cells.
double likely_most(std::int64_t samples, double spacing) {
  const auto count = static_cast<double>(samples);
  return (count + 4 * std::sqrt(count) + 8) * spacing;
}

/// How many of its cells a process may keep in a pass. The allowance grows if the passes drag on, so that the
/// search ends whatever the samples are.
std::int64_t allowance(std::int64_t cells, int passes) {
  constexpr std::int64_t least = 1 << 16;
  return std::max(cells >> std::clamp(12 - passes, 0, 3), least);
}

class Search {
 public:
  Search(const Request& request, Cells& cells, const Peers& peers)
      : request_(&request),
        cells_(&cells),
        peers_(peers),
        picks_(request, request.groups),
        among_kept_(picks_, peers_),
        answers_(request),
        total_(cells_->size()),
        firsts_(request.groups + 1),
        searching_(request.groups, 1) {}

  void run() {
    peers_.sum({reinterpret_cast<Word*>(&total_), 1}, 1);
    const auto any_left = [this] {
      return passes_ == 0 ? total_ > 0 && request_->groups > 0 : !open_.empty();
    };
    peers_.repeat(any_left, [this] {
      passes_ == 0 ? plan_first_pass() : plan_later_pass();
      tally();
      peers_.then([this] { merge_tallies(); });
      peers_.then([this] { settle(); });
      peers_.then([this] { ++passes_; });
    });
  }

  Answers take_answers() { return std::move(answers_); }

 private:
  /// Samples cost in proportion to their number, and kept cells in inverse proportion to its root. If no
  /// affordable sample makes brackets narrow enough to keep, a small one will do to cut the groups up.
  std::int64_t sample_size() const {
    const auto groups = static_cast<double>(request_->groups);
    const auto shares = static_cast<double>(request_->shares.size());
    const auto cells = static_cast<double>(total_);
    const double cheapest = groups * std::pow(shares * cells / groups / 16, 2.0 / 3);
    const double enough =
        groups * std::pow(6 * shares * cells / static_cast<double>(allowance(total_, 0)), 2);
    const double affordable = std::clamp(cells / 32, 256.0, 0x1p20);
    const double wanted =
        enough <= affordable ? std::max(cheapest, enough) : 4 * parts_for_a_pick * shares * groups;
    return static_cast<std::int64_t>(std::clamp(wanted, 256.0, affordable));
  }

  /// Calls `use` with samples of every rank, sorted by group and ordinal.
  template <class Use>
  void draw(const Use& use) {
    spacing_ = std::max(static_cast<double>(total_) / static_cast<double>(sample_size()), 1.0);
    const auto count = std::min(
        static_cast<std::int64_t>(std::ceil(static_cast<double>(cells_->size()) / spacing_)), cells_->size());
    samples_.clear();
    peers_.attempt([&] {
      if (count == 0) return;
      const Sample* const first = cells_->draw(count, passes_);
      samples_.assign(first, first + count);
    });
    peers_.gather(samples_, first_own_);
    peers_.then([this, count, use] { use(sort_samples(std::exchange(samples_, {}), first_own_, count)); });
  }

  void plan_first_pass() {
    draw([this](std::span<const Drawn> samples) { bracket_or_cut(samples); });
  }

  /// Brackets around the shares or, if those would hold too many cells, cuts that narrow the next pass.
  void bracket_or_cut(std::span<const Drawn> samples) {
    if (request_->weighted) picks_.set_scale(likely_scale(samples));
    if (bracket_all(samples)) return;
    brackets_.clear();
    const Range all = Range::all_of(request_->kind);
    for (std::int64_t group = 0; group < request_->groups; ++group) {
      split_range(within(samples, group, all), all, request_->kind,
                  parts_for_a_pick * std::ssize(request_->shares), brackets_);
      firsts_[group + 1] = std::ssize(brackets_);
    }
  }

  bool bracket_all(std::span<const Drawn> samples) {
    double wanted = 0;
    std::int64_t left = allowance(cells_->size(), 0);
    for (std::int64_t group = 0; group < request_->groups; ++group) {
      const auto members = within(samples, group, Range::all_of(request_->kind));
      bracket_shares(members, *request_, brackets_);
      firsts_[group + 1] = std::ssize(brackets_);
      for (Bracket& bracket : std::span(brackets_).subspan(firsts_[group])) {
        if (bracket.lower == bracket.upper || bracket.lower + 1 == bracket.upper) continue;
        const auto inside = within(members, group, {bracket.lower + 1, bracket.upper - 1});
        const double own = likely_most(std::ranges::count_if(inside, &Drawn::own), spacing_);
        bracket.room = std::min({static_cast<std::int64_t>(own), cells_->size(), left});
        left -= bracket.room;
        wanted += std::min(likely_most(std::ssize(inside), spacing_), static_cast<double>(total_));
      }
      if (wanted > static_cast<double>(allowance(total_, 0))) return false;
    }
    return true;
  }

  /// Keeps the cells of the open ranges that every rank has room for, and cuts up the others.
  void plan_later_pass() {
    std::int64_t left = allowance(cells_->size(), passes_);
    refused_.clear();
    for (const Open& open : open_) {
      refused_.push_back(open.own_cells > left ? 1 : 0);
      if (refused_.back() == 0) left -= open.own_cells;
    }
    peers_.maximise(refused_);
    peers_.then([this] {
      if (std::ranges::max(refused_) == 0) return keep_or_cut({});
      draw([this](std::span<const Drawn> samples) { keep_or_cut(samples); });
    });
  }

  void keep_or_cut(std::span<const Drawn> samples) {
    brackets_.clear();
    std::size_t index = 0;
    for (std::int64_t group = 0; group < request_->groups; ++group) {
      for (; index < open_.size() && open_[index].group == group; ++index) {
        const Open& open = open_[index];
        if (refused_[index] == 0) {
          brackets_.push_back({.lower = open.range.lower, .upper = open.range.upper, .room = open.own_cells});
        } else {
          split_range(within(samples, group, open.range), open.range, request_->kind,
                      parts_for_a_pick * open.picks, brackets_);
        }
      }
      firsts_[group + 1] = std::ssize(brackets_);
    }
  }

  std::int64_t first_slot(std::int64_t group) const {
    return bracket_slots * firsts_[group] + last_slots * group;
  }

  /// An empty sieve for the brackets.
  Sieve make_sieve() {
    std::int64_t room = 0;
    for (Bracket& bracket : brackets_) bracket.start = std::exchange(room, room + bracket.room);
    // Two cache lines lie between the copies, so that threads do not share one.
    const std::int64_t pitch = first_slot(request_->groups) * picks_.tally_words() + 16;
    const auto copies = static_cast<int>(std::clamp<std::int64_t>(
        std::max<std::int64_t>(cells_->size() / 32, 1 << 17) / pitch, 1, cells_->most_copies()));
    constexpr std::int64_t bracket_words = sizeof(Bracket) / sizeof(Word);
    constexpr std::int64_t stray_words = sizeof(Strays) / sizeof(Word);
    const std::int64_t weights = request_->weighted ? room : 0;
    Word* next = cells_->reserve(std::ssize(firsts_) + bracket_words * std::ssize(brackets_) + stray_words +
                                 copies * pitch + room + weights);
    const auto take = [&](std::int64_t words) { return std::exchange(next, next + words); };
    const Sieve sieve{picks_.scale(),
                      copies,
                      pitch,
                      reinterpret_cast<std::int64_t*>(take(std::ssize(firsts_))),
                      reinterpret_cast<Bracket*>(take(bracket_words * std::ssize(brackets_))),
                      reinterpret_cast<Strays*>(take(stray_words)),
                      take(copies * pitch),
                      reinterpret_cast<Ordinal*>(take(room)),
                      take(weights),
                      take(0)};
    std::ranges::copy(firsts_, sieve.firsts);
    std::uninitialized_copy(brackets_.begin(), brackets_.end(), sieve.brackets);
    std::construct_at(sieve.strays);
    std::fill_n(sieve.tallies, copies * pitch, 0);
    return sieve;
  }

  /// Makes a pass, and makes it again if the scale did not suit every weight. This rank's tallies end up in
  /// the first copy.
  void tally() {
    tallied_ = false;
    const auto untallied = [this] { return !tallied_; };
    peers_.repeat(untallied, [this] {
      strays_ = {};
      peers_.attempt([&] {
        sieve_ = make_sieve();
        if (cells_->size() > 0) cells_->pass(sieve_);
        strays_ = {sieve_.strays->limbs_below, sieve_.strays->limbs_above, sieve_.strays->negative};
      });
      peers_.maximise(strays_);
      peers_.then([this] { accept_or_rescale(); });
    });
  }

  void accept_or_rescale() {
    const auto [below, above, negative] = strays_;
    if (negative != 0) fail_on_weight(*request_, negative);
    tallied_ = below + above == 0;
    if (tallied_) {
      for (int copy = 1; copy < sieve_.copies; ++copy)
        add_words(sieve_.tallies, sieve_.tallies + copy * sieve_.pitch, sieve_.pitch);
    } else {
      picks_.set_scale({sieve_.scale.first_limb - static_cast<int>(below),
                        sieve_.scale.limbs + static_cast<int>(below + above)});
    }
  }

  void merge_tallies() {
    const int words = picks_.tally_words();
    const std::int64_t slots = first_slot(request_->groups);
    own_cells_.resize(slots);
    for (std::int64_t slot = 0; slot < slots; ++slot)
      own_cells_[slot] = static_cast<std::int64_t>(sieve_.tallies[slot * words]);
    dropped_.resize(brackets_.size());
    for (std::int64_t group = 0; group < request_->groups; ++group) {
      for (std::int64_t bracket = firsts_[group]; bracket < firsts_[group + 1]; ++bracket) {
        const std::int64_t inside = bracket_slots * bracket + last_slots * group + slot_inside;
        dropped_[bracket] = own_cells_[inside] > brackets_[bracket].room ? 1 : 0;
      }
    }
    peers_.maximise(dropped_);
    peers_.sum(std::span(sieve_.tallies, slots * words), words);
  }

  /// Finds the picks that a pass has settled, and lists the ranges of the rest.
  void settle() {
    const int words = picks_.tally_words();
    // The candidates refer to this list, so it must not move.
    aimed_.clear();
    aimed_.reserve(2 * request_->shares.size() * std::ranges::count(searching_, 1));
    settled_.clear();
    open_.clear();
    for (std::int64_t group = 0; group < request_->groups; ++group) {
      const std::size_t first = aimed_.size();
      if (searching_[group] != 0 && !aim(group)) searching_[group] = 0;
      if (searching_[group] == 0) continue;
      picks_.share_out(
          sieve_.tallies + first_slot(group) * words, std::span(aimed_).subspan(first),
          [&](std::int64_t slot, std::span<std::int64_t> in_slot) { place(group, slot, in_slot); });
      if (open_.empty() || open_.back().group != group) settled_.push_back(group);
    }
    among_kept_.run();
    peers_.then([this] {
      for (const std::int64_t group : settled_) {
        picks_.finish(group, answers_.counts[group], &answers_.values[group * request_->shares.size()]);
        searching_[group] = 0;
      }
    });
  }

  /// Appends a group's open picks to `aimed_`. Returns false if the group's quantiles are NaN.
  bool aim(std::int64_t group) {
    const int words = picks_.tally_words();
    Word total[1 + WeightScale::most_limbs];
    std::fill_n(total, words, 0);
    for (std::int64_t slot = first_slot(group); slot < first_slot(group + 1); ++slot)
      add_words(total, sieve_.tallies + slot * words, words);
    const auto count = static_cast<std::int64_t>(total[0]);
    constexpr int most_passes = 64;
    if (passes_ > 0 && (count != answers_.counts[group] || passes_ > most_passes)) {
      fail("Quantile", request_->call +
                           "the cells changed between two passes; a median or quantile needs functions that "
                           "give the same values each time");
    }
    answers_.counts[group] = count;
    return sieve_.tallies[(first_slot(group + 1) - 1) * words] == 0 && picks_.aim(group, total, aimed_);
  }

  /// Deals with the picks in one of a group's slots.
  void place(std::int64_t group, std::int64_t slot, std::span<std::int64_t> picks) {
    const std::int64_t index = firsts_[group] + slot / bracket_slots;
    const std::int64_t part = slot % bracket_slots;
    slot += first_slot(group);
    Range range = Range::all_of(request_->kind);
    if (part == slot_below) {
      if (index > firsts_[group]) range.lower = brackets_[index - 1].upper + 1;
      if (index < firsts_[group + 1]) range.upper = brackets_[index].lower - 1;
    } else {
      const Bracket& bracket = brackets_[index];
      if (part != slot_inside)
        return picks_.set_found(picks, part == slot_at_lower ? bracket.lower : bracket.upper);
      if (dropped_[index] == 0) {
        return among_kept_.add(
            {sieve_.ordinals + bracket.start, request_->weighted ? sieve_.weights + bracket.start : nullptr,
             own_cells_[slot], static_cast<std::int64_t>(sieve_.tallies[slot * picks_.tally_words()]),
             picks});
      }
      range = {bracket.lower + 1, bracket.upper - 1};
    }
    open_.push_back({group, range, own_cells_[slot], std::ssize(picks)});
  }

  const Request* request_;
  Cells* cells_;
  Peers peers_;
  Picks picks_;
  RadixSelect among_kept_;
  Answers answers_;
  /// The cells of all the ranks, and how many of them a sample stands for.
  std::int64_t total_;
  double spacing_ = 1;
  int passes_ = 0;

  std::vector<std::int64_t> firsts_;
  std::vector<Bracket> brackets_;
  /// For each group, whether it still lacks its answers.
  std::vector<char> searching_;
  /// For each slot, how many of its cells are this rank's.
  std::vector<std::int64_t> own_cells_;
  /// For each bracket, whether any rank lacked room for its cells.
  std::vector<Word> dropped_;
  /// In order of group and ordinal.
  std::vector<Open> open_;
  /// For each of those, whether any rank lacks room for its cells.
  std::vector<Word> refused_;

  std::vector<Sample> samples_;
  std::int64_t first_own_ = 0;

  Sieve sieve_{};
  std::array<Word, 3> strays_{};
  bool tallied_ = false;
  /// The picks that the pass looked for, and the groups of which it found them all.
  std::vector<std::int64_t> aimed_;
  std::vector<std::int64_t> settled_;
};

}  // namespace

Answers search(const Request& request, Cells& cells, const Transport* transport) {
  Search state(request, cells, Peers(transport, nullptr));
  state.run();
  return state.take_answers();
}

void search(const Request& request, std::unique_ptr<Cells> cells, const Peers& peers, Answers& answers) {
  const std::shared_ptr<Cells> kept = std::move(cells);
  const auto state = std::make_shared<Search>(request, *kept, peers);
  state->run();
  peers.then([kept, state, &answers] { answers = state->take_answers(); });
}

}  // namespace blockfold::detail::quantile
