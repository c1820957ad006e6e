#include <blockfold/detail/diagnostics/host/total_fold.hpp>

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <blockfold/core/config.hpp>
#include <blockfold/detail/diagnostics/host/tile.hpp>
#include <blockfold/detail/host/dispatch.hpp>
#include <blockfold/detail/host/grouped/exact/split.hpp>
#include <blockfold/detail/host/kernels/digit_kernels.hpp>
#include <blockfold/detail/host/kernels/term_kernels.hpp>

namespace blockfold::detail::diagnostics {
namespace {

using Kind = Leaf::Kind;

/// A small table has several copies, so that neighbouring cells do not wait for each other.
int table_copies(std::int64_t outputs) { return outputs > 1 && outputs <= 512 ? 4 : 1; }

void* take_plane(void* owner, std::size_t bytes) {
  auto& planes = *static_cast<std::vector<std::unique_ptr<std::byte[]>>*>(owner);
  std::size_t room = bytes + 64;
  void* memory = planes.emplace_back(std::make_unique_for_overwrite<std::byte[]>(room)).get();
  return std::align(64, bytes, memory, room);
}

/// Writes each cell's term `n`, and returns whether they are all in range.
template <class Of>
struct TermLoop {
  [[gnu::always_inline]] static bool run(int count, const Inputs& inputs, const int& n, double& first) {
    const Inputs own = inputs;
    int outside = 0;
    BLOCKFOLD_INDEPENDENT
    for (int index = 0; index < count; ++index) {
      const auto cell = own.cell<typename Of::Cell>(index);
      outside |= Of::Terms::in_range(cell) ? 0 : 1;
      (&first)[index] = Of::Terms::term(cell, n);
    }
    return outside == 0;
  }
};

}  // namespace

TotalFold::TotalFold(const Plan& plan, const Leaf& leaf)
    : kind_(leaf.kind),
      table_(plan.outputs_of(leaf), table_copies(plan.outputs_of(leaf)), {&planes_, take_plane}) {}

void TotalFold::clear() {
  by_exponent_.drain(sink());
  table_.clear();
}

simd::ExactSink TotalFold::sink() {
  return {&table_,
          [](void* table, std::uint64_t mantissa, int exponent, bool negative) {
            static_cast<host::DigitTable*>(table)->add(0, mantissa, exponent, negative);
          },
          [](void* table, double value) { static_cast<host::DigitTable*>(table)->add(0, value); }};
}

void TotalFold::add(const Inputs& inputs, int count, const int* outputs) {
  if (add_compiled(inputs, count, outputs)) return;
  with_terms(kind_, [&]<class Of>(Of /*terms*/) {
    static_assert(Of::Terms::count <= most_terms);
    alignas(64) double terms[tile_cells];
    int n = 0;
    for (; n < Of::Terms::count && host::dispatch<TermLoop<Of>>(count, inputs, std::as_const(n), terms[0]);
         ++n)
      add_terms(terms, count, outputs, n);
    for (int index = 0; n == 0 && index < count; ++index) {
      const host::TableTotal total{&table_, outputs != nullptr ? outputs[index] : 0};
      Of::Terms::template add<false>(total, inputs.cell<typename Of::Cell>(index));
    }
  });
}

#if BLOCKFOLD_HAS_HIGHWAY

bool TotalFold::add_product(const double* left, const double* right, const double* weights, int count) {
  return count % host::packet_cells == 0 &&
         simd::add_products(left, right, weights, count, windows_[0], sink());
}

bool TotalFold::add_compiled(const Inputs& inputs, int count, const int* outputs) {
  if (kind_ == Kind::values) {
    add_terms(inputs.x, count, outputs, 0);
    return true;
  }
  if (kind_ == Kind::magnitudes || kind_ >= Kind::whole_products) return false;
  const bool is_product = kind_ == Kind::products || kind_ == Kind::product_magnitudes;
  if (is_product && outputs == nullptr && count % host::packet_cells == 0 &&
      simd::add_products(inputs.x, inputs.weight, count, kind_ != Kind::products, windows_[0], sink()))
    return true;
  const simd::Term term = kind_ == Kind::squares            ? simd::Term::square
                          : kind_ == Kind::whole_squares    ? simd::Term::whole_square
                          : kind_ == Kind::products         ? simd::Term::product
                          : kind_ == Kind::weighted_squares ? simd::Term::weighted_square
                                                            : simd::Term::product_magnitude;
  alignas(64) double terms[2][tile_cells + host::packet_cells];
  if (!simd::make_terms(term, Packets(inputs.x, count).tile(), inputs.weight, terms[0], terms[1]))
    return false;
  for (int n = 0; n < (kind_ == Kind::whole_squares ? 2 : 1); ++n) add_terms(terms[n], count, outputs, n);
  return true;
}

void TotalFold::add_terms(const double* terms, int count, const int* outputs, int n) {
  const Packets packets(terms, count);
  if (outputs != nullptr) return simd::add_digits(packets.tile(), {outputs, {}, {}}, table_);
  simd::ExactKernel<double>::add(packets.tile(), windows_[n], by_exponent_, sink());
}

#else

bool TotalFold::add_product(const double* /*left*/, const double* /*right*/, const double* /*weights*/,
                            int /*count*/) {
  return false;
}

bool TotalFold::add_compiled(const Inputs& /*inputs*/, int /*count*/, const int* /*outputs*/) {
  return false;
}

void TotalFold::add_terms(const double* terms, int count, const int* outputs, int /*n*/) {
  for (int index = 0; index < count; ++index)
    table_.add(outputs != nullptr ? outputs[index] : 0, terms[index]);
}

#endif

void TotalFold::collect(const Plan& plan, const Leaf& leaf, std::span<TotalFold* const> folds, Tally& tally) {
  for (TotalFold* const fold : folds) fold->by_exponent_.drain(fold->sink());
  const std::int64_t outputs = plan.outputs_of(leaf);
  with_total(leaf, [&]<class Total>(const Total& zero) {
    constexpr std::int64_t most = host::DigitBatch::most_outputs;
    // Every batch writes the same digits, so the others stay zero.
    Total totals[most];
    std::fill_n(totals, std::min(most, outputs), zero);
    const std::ptrdiff_t stride = sizeof zero;
    const host::DigitBatch::Target target{totals->digits, &totals->special, &totals->load, stride,
                                          Total::lowest};
    for (std::int64_t first = 0; first < outputs; first += most) {
      const auto count = static_cast<int>(std::min(most, outputs - first));
      host::DigitBatch batch(first, count);
      for (const TotalFold* const fold : folds) batch.add(fold->table_);
      batch.write(target);
      for (int index = 0; index < count; ++index) tally.totals.put(first + index, &totals[index]);
    }
  });
}

}  // namespace blockfold::detail::diagnostics
