#include <set>

#include "support/check.hpp"

namespace test {
namespace {

template <class Field>
void expect_one_sum(const Field& field) {
  std::set<double> sums;
  for_each_host_instance([&](const Host& host) {
    sums.insert(bf::reduce(host, field, bf::Sum{}));
    sums.insert(std::get<1>(bf::reduce(host, field, bf::NormL2{}, bf::Sum{}, bf::ArgMin{})));
    const auto [sum, hash] = bf::reduce(host, field, bf::Sum{}, OrderedHash{});
    sums.insert(sum);
    EXPECT_EQ(hash, bf::reduce(host, field, OrderedHash{}));
  });
  EXPECT_EQ(sums.size(), 1);
}

TEST(Bits, OfASumDependOnNeitherThreadsNorFusionNorInstructionSet) {
  std::mt19937_64 random(1);
  for (const auto& [rows, length] : {std::pair{3, 48}, {100, 13}, {211, 48}, {1500, 90}}) {
    const bf::HostBlock<double, 2> block("block", {rows, length}, bf::Ghosts{1});
    const Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace> left("left", rows, length);
    scatter<double>(block, block.box(), Data::spread, random);
    scatter<double>(left, block.box(), Data::spread, random);
    expect_one_sum(block);
    expect_one_sum(left);
    expect_one_sum(bf::field<Host>(block.box(), [block](int j, int i) { return 0.1 * block(j, i) + i; }));
    expect_one_sum(bf::where(left, [](double value) { return value > -50; }));
  }
}

TEST(Bits, OfAStoredSumDependOnTheSequenceOfValuesAlone) {
  std::mt19937_64 random(2);
  const auto values = make_values<double>(48'000, Data::spread, random);
  const double flat = bf::reduce(Host(), view_of(values), bf::Sum{});
  // Which shows that this data tells one order from another.
  EXPECT_NE(flat,
            bf::reduce(Host(), view_of(std::vector<double>(values.rbegin(), values.rend())), bf::Sum{}));
  for (const int length : {3, 16, 100, 4800}) {
    const bf::HostBlock<double, 2> block("block", {48'000 / length, length}, bf::Ghosts{1});
    const auto cell = [&](int j, int i) { return values[j * length + i]; };
    bf::for_each(block, [&](int j, int i) { block(j, i) = cell(j, i); });
    EXPECT_EQ(bf::reduce(block, bf::Sum{}), flat);
  }
}

TEST(Bits, OfASumAreTheSameWhenALargeFieldIsReadInStreams) {
  std::mt19937_64 random(5);
  const auto view = view_of(make_values<double>(555'555, Data::spread, random));
  expect_one_sum(view);
  // Ragged rows that are this short are read in one stream.
  const bf::HostBlock<double, 2> ragged("ragged", {15015, 37}, bf::Ghosts{1});
  bf::for_each(ragged, [&](int j, int i) { ragged(j, i) = view(j * 37 + i); });
  EXPECT_EQ(bf::reduce(Host(), view, bf::Sum{}), bf::reduce(Host(), ragged, bf::Sum{}));
}

TEST(Bits, OfALargeFieldAreTheSameHoweverItsRowsAreRead) {
  std::mt19937_64 random(6);
  constexpr int size = 528'000;
  const auto values = view_of(make_values<double>(size, Data::spread, random));
  const auto results = [](const Host& host, const auto& cells, int row) {
    const auto [l1, l2, low, peak] =
        bf::reduce(host, cells, bf::NormL1{}, bf::NormL2{}, bf::ArgMin{}, bf::ArgMax{});
    const auto position = [&](const auto& at) { return row * at.index[0] + at.index[1]; };
    return std::make_tuple(l1, l2, position(low), position(peak), bf::reduce(host, cells, bf::Sum{}),
                           bf::reduce(host, cells, bf::exact(bf::Sum{})),
                           bf::reduce(host, cells, std::plus<>()),
                           bf::reduce(host, cells, [](double /*a*/, double b) { return b; }));
  };
  const bf::HostBlock<double, 2> line("line", {1, size});
  bf::for_each(line, [&](int j, int i) { line(j, i) = values(i); });
  const auto right = results(Host(), line, size);
  // Short and long rows, of whole packets and ragged.
  for (const int row : {10, 24, 32, 100, 240, 1100}) {
    SCOPED_TRACE("rows of " + std::to_string(row));
    const bf::HostBlock<double, 2> block("block", {size / row, row}, bf::Ghosts{1});
    bf::for_each(block, [&](int j, int i) { block(j, i) = values(j * row + i); });
    for_each_instruction_set([&] { EXPECT_EQ(results(host_instances().back(), block, row), right); });
    EXPECT_EQ(results(host_instances().front(), block, row), right);
  }
}

template <int Size>
struct Bytes {
  std::uint8_t at[Size];
};

template <int Size>
void check_ragged_rows_of_bytes(int cells) {
  static_assert(bf::detail::host::ReadInPlace<decltype(bf::field(
                    bf::Box<1>(), Kokkos::View<Bytes<Size>*, Kokkos::HostSpace>()))>);
  const auto add = [](Bytes<Size> a, const Bytes<Size>& b) {
    for (int byte = 0; byte < Size; ++byte) a.at[byte] += b.at[byte];
    return a;
  };
  std::mt19937 random(Size);
  for (const int row : {1, 5, 15, 19, 45}) {
    const bf::HostBlock<Bytes<Size>, 2> block("block", {cells / row + 1, row}, bf::Ghosts{1});
    Bytes<Size> right{};
    for (int j = 0; j < block.extent(0); ++j) {
      for (int i = 0; i < row; ++i) {
        for (std::uint8_t& byte : block(j, i).at) byte = static_cast<std::uint8_t>(random());
        right = add(right, block(j, i));
      }
    }
    for_each_instruction_set(
        [&] { EXPECT_TRUE(std::ranges::equal(bf::reduce(block, add).at, right.at)) << "rows of " << row; });
  }
}

TEST(Bits, OfAnOddSizedCellSurviveTheCopyingOfRaggedRows) {
  check_ragged_rows_of_bytes<3>(5000);
  // Its tiles are short, and the field is too large for the cache.
  check_ragged_rows_of_bytes<41>(103'000);
}

TEST(Bits, OfTheOtherReducersDependOnNeitherThreadsNorFusion) {
  std::mt19937_64 random(3);
  const auto view = view_of(make_values<double>(23'456, Data::spread, random));
  const auto add = [](double a, double b) { return a + b; };
  for_each_instruction_set([&] {
    const auto alone = [&](const auto& reducer) { return bf::reduce(Host(), view, reducer); };
    const auto right = std::make_tuple(alone(bf::Mean{}), alone(bf::Variance{}), alone(bf::NormL1{}),
                                       alone(bf::NormL2{}), alone(add));
    for (const Host& host : host_instances()) {
      EXPECT_EQ(bf::reduce(host, view, bf::Mean{}, bf::Variance{}, bf::NormL1{}, bf::NormL2{}, add), right);
    }
  });
}

TEST(Bits, ASumHasTheErrorOfPairwiseSummation) {
  // Added in turn, the tenths are 1e-10 out, and every tiny term is lost.
  const bf::Box<1> box{.end = 1 << 22};
  const auto tenths = bf::field(box, [](int) { return 0.1; });
  const auto tiny = bf::field(box, [](int i) { return i == 0 ? 1 : 0x1p-54; });
  for_each_host_instance([&](const Host& host) {
    EXPECT_NEAR(bf::reduce(host, tenths, bf::Sum{}) / 0x1p22, 0.1, 0.1 * 22 * 0x1p-53);
    EXPECT_NEAR(bf::reduce(host, tiny, bf::Sum{}), 1 + 0x1p-32, 22 * 0x1p-53);
  });
}

TEST(Pairwise, EverySplitBuildsTheSameTree) {
  // Neither associative nor commutative, so any other tree gives another value.
  struct Bracket {
    static void merge(std::uint64_t& left, std::uint64_t right) {
      left = (left * 31 + 7) * (right | 1U) + right;
    }
  };
  const auto build = [](int begin, int end) {
    bf::detail::host::Pairwise<std::uint64_t> tree(begin);
    for (int leaf = begin; leaf < end; ++leaf) tree.push(Bracket{}, leaf + 1U);
    return tree;
  };
  for (int size = 3; size < 40; ++size) {
    const std::uint64_t whole = build(0, size).collapse(Bracket{});
    for (int first = 1; first < size; ++first) {
      for (int second = first + 1; second < size; ++second) {
        auto tree = build(0, first);
        tree.append(Bracket{}, build(first, second));
        tree.append(Bracket{}, build(second, size));
        ASSERT_EQ(tree.collapse(Bracket{}), whole) << size << " split at " << first << " and " << second;
      }
    }
  }
}

#if BLOCKFOLD_HAS_HIGHWAY
TEST(Simd, EachInstructionSetIsReallyChosen) {
  std::set<std::string> names;
  std::size_t runs = 0;
  for_each_instruction_set([&] {
    names.insert(bf::instruction_set());
    ++runs;
  });
  EXPECT_EQ(names.size(), runs);
}

TEST(Simd, EachPartOfASummaryIsTheSameWhateverElseIsWanted) {
  namespace simd = bf::detail::simd;
  std::mt19937_64 random(4);
  const auto values = make_values<double>(1000, Data::spread, random);
  std::vector<const void*> packets;
  for (std::size_t first = 0; first < values.size(); first += 16) packets.push_back(&values[first]);
  const bf::detail::host::RawTile tile{packets.data(), 1000};
  for_each_instruction_set([&] {
    simd::Summary all{};
    simd::kernels<double>().summarise(&tile, 15, &all);
    for (unsigned wanted = 0; wanted < 16; ++wanted) {
      simd::Summary some{};
      simd::kernels<double>().summarise(&tile, wanted, &some);
      EXPECT_EQ(some.sum, all.sum);
      EXPECT_TRUE((wanted & simd::want_magnitudes) == 0 || some.magnitudes == all.magnitudes);
      EXPECT_TRUE((wanted & simd::want_squares) == 0 || some.squares == all.squares);
      EXPECT_TRUE((wanted & simd::want_least) == 0 || some.least.value == all.least.value);
      EXPECT_TRUE((wanted & simd::want_greatest) == 0 || some.greatest.value == all.greatest.value);
    }
  });
}
#endif

}  // namespace
}  // namespace test
