#include <blockfold/detail/ranks/collective.hpp>

#include <algorithm>
#include <cstring>
#include <memory>
#include <string>
#include <utility>

#include <blockfold/core/error.hpp>

namespace blockfold::detail {
namespace {

/// The greatest on any rank counts. A rank that failed may not have made its signature.
enum class Status : std::uint8_t { sound, unequal, failed };

/// What comes before the states in a message.
struct Header {
  Signature signature;
  Status status = Status::sound;

  static Header at(const std::byte* bytes) {
    Header header;
    std::memcpy(&header, bytes, sizeof header);
    return header;
  }
};

struct MergeRanges {
  static void merge(DigitRanges& all, const DigitRanges& later) { include(all, later); }
};

struct MergeFailures {
  static void merge(Failure& first, const Failure& later) { first.merge(later); }
};

template <class Merger, class State>
Column column_of(State& state) {
  static constexpr Merger merger;
  return {reinterpret_cast<std::byte*>(&state), sizeof state, merge_bytes<Merger, State>, &merger};
}

std::size_t width_of(std::span<const Column> columns) {
  std::size_t width = 0;
  for (const Column& column : columns) width += column.width;
  return width;
}

}  // namespace

void Delivery::sign(Signature& signature, const Ranks& ranks) const {
  if (!root) return;
  if (*root < 0 || *root >= ranks.size()) {
    fail("Root", "the call has ranks 0 to " + std::to_string(ranks.size() - 1) + ", so there is no rank " +
                     std::to_string(*root) +
                     (ranks.size() == 1 ? "; to cross ranks, also pass mpi_ranks(communicator)" : ""));
  }
  signature.sign(*root);
}

Contribution one_state(const Transport* transport, const Column& state, const Failure& failure,
                       Signature signature) {
  // Short messages of different sizes end the job with MPI's error for a truncated one. For a long message
  // MPI chooses another algorithm, the sooner the more ranks there are, and ranks that chose differently
  // would wait for each other. So a short one goes first.
  const int ranks = transport != nullptr ? transport->size() : 1;
  const std::size_t long_message = std::max(2 << 10, (256 << 10) / std::max(ranks, 2));
  return {.column = state,
          .compares_first = sizeof(Header) + state.width >= long_message,
          .failure = failure,
          .signature = signature};
}

Collective::Collective(const Transport* transport, Contribution own, const Delivery& delivery)
    : transport_(transport), own_(std::move(own)), root_(delivery.root) {
  if (own_.table != nullptr) own_.rows = own_.table->rows();
  own_.signature.sign(own_.rows);
  own_.signature.sign(own_.column.width);
  if (transport_ == nullptr) {
    if (root_ && !own_.failure && own_.check_on_root) own_.check_on_root();
  } else if (delivery.stages == nullptr) {
    transport_->run(*this, own_.met);
  } else {
    delivery.stages->add(*transport_, *this);
  }
}

std::optional<Round> Collective::next() {
  if (step_ == Step::none) {
    const bool has_totals = own_.table != nullptr && own_.table->has_totals();
    if (!has_totals && !own_.compares_first) return begin_states();
    if (has_totals) digits_ = own_.table->digits_in_use();
    return send_aside(Step::comparing, column_of<MergeRanges>(digits_));
  }

  const Status status = Header::at(message_.data()).status;
  if (step_ == Step::merging && root_) return next_on_the_way_to_root(status == Status::sound);
  if (status == Status::failed) return send_aside(Step::explaining, column_of<MergeFailures>(own_.failure));
  if (status == Status::unequal) {
    own_.failure.attempt(Failure::unknown_rank, [] {
      fail(
          "ranks",
          "the ranks were given different groupings, reducers, parameters, grids, roots or types of cell, or "
          "made different calls");
    });
    return {};
  }
  receive();
  if (step_ == Step::comparing) return begin_states();
  if (step_ == Step::merging && rows_sent_ < own_.rows) return send_states();
  return {};
}

/// Only the root can tell how these rounds went, so all go through with them, and then hear of any error.
std::optional<Round> Collective::next_on_the_way_to_root(bool merged) {
  const bool is_root = *root_ == transport_->rank();
  root_lacks_states_ = root_lacks_states_ || !merged;
  if (is_root && merged) receive();
  if (rows_sent_ < own_.rows) return send_states();
  if (is_root && !root_lacks_states_ && own_.check_on_root)
    own_.failure.attempt(Failure::unknown_rank, own_.check_on_root);
  return send(Step::confirming, {}, 0, 0);
}

Round Collective::begin_states() {
  if (own_.table != nullptr) table_columns_ = own_.table->columns(digits_);
  return send_states();
}

Round Collective::send_states() {
  const auto columns = own_.table != nullptr ? std::span(table_columns_) : std::span(&own_.column, 1);
  // MPI counts in an int, and keeps copies of a message.
  const std::size_t most = (std::size_t{16} << 20U) / std::max<std::size_t>(width_of(columns), 1);
  const std::size_t count = std::min(std::max<std::size_t>(most, 1), own_.rows - rows_sent_);
  rows_sent_ += count;
  return {send(Step::merging, columns, rows_sent_ - count, count).message, root_};
}

Round Collective::send_aside(Step step, const Column& column) {
  aside_ = column;
  return send(step, {&aside_, 1}, 0, 1);
}

Round Collective::send(Step step, std::span<const Column> columns, std::size_t first, std::size_t count) {
  step_ = step;
  columns_ = columns;
  first_ = first;
  count_ = count;
  const Header header = step == Step::explaining
                            ? Header{}
                            : Header{own_.signature, own_.failure ? Status::failed : Status::sound};
  message_.resize(sizeof header + count * width_of(columns));
  std::memcpy(message_.data(), &header, sizeof header);
  std::byte* place = message_.data() + sizeof header;
  for (const Column& column : columns)
    place = std::copy_n(column.first + first * column.width, count * column.width, place);
  return {message_, {}};
}

void Collective::receive() {
  const std::byte* place = message_.data() + sizeof(Header);
  for (const Column& column : columns_) {
    std::copy_n(place, count_ * column.width, column.first + first_ * column.width);
    place += count_ * column.width;
  }
}

void Collective::merge(const std::byte* earlier, std::byte* later) noexcept {
  Header all = Header::at(earlier);
  const Header other = Header::at(later);
  all.status = std::max(
      {all.status, other.status, all.signature == other.signature ? Status::sound : Status::unequal});
  if (all.status == Status::sound && count_ > 0) {
    Failure thrown;
    thrown.attempt(Failure::unknown_rank, [&] {
      std::size_t offset = sizeof all;
      for (const Column& column : columns_) {
        column.merge(column.context, earlier + offset, later + offset, count_);
        offset += count_ * column.width;
      }
    });
    if (thrown) {
      all.status = Status::failed;
      own_.failure.merge(thrown);
    }
  }
  std::memcpy(later, &all, sizeof all);
}

void merge_in_turn(const Transport& transport, Contribution own, Stages* stages) {
  const auto collective = std::make_shared<Collective>(&transport, std::move(own), Delivery{stages, {}});
  then(stages, [collective] { collective->check(); });
}

void check_agreement(const Transport& transport, const Failure& failure, Signature signature) {
  merge_states(transport, {}, 1, nullptr, nullptr, failure, signature);
}

void merge_states(const Transport& transport, std::span<std::byte> states, std::size_t state_bytes,
                  MergeBytes merge, const void* context, const Failure& failure, Signature signature) {
  Collective(&transport, {.column = {states.data(), state_bytes, merge, context},
                          .rows = states.size() / state_bytes,
                          .failure = failure,
                          .signature = signature})
      .check();
}

void merge_state(const Transport& transport, std::span<std::byte> state, MergeBytes merge,
                 const void* context, const Failure& failure, Signature signature) {
  Collective(&transport,
             one_state(&transport, {state.data(), state.size(), merge, context}, failure, signature))
      .check();
}

}  // namespace blockfold::detail
